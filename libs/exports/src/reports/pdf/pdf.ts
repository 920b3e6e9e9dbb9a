import { publicKeysOf } from '#libs/audit';
import { fromEvents, type Format } from '../format.js';
import { Digest } from './facts/digest.js';
import { readCurrentAccess } from './facts/current-access.js';

export const PDF: Format = {
  mediaType: 'application/pdf',
  extension: 'pdf',
  async *write(writing) {
    const { context, report, tenant } = writing;
    const digest = new Digest();
    const madeAt = new Date();
    // The first page has the verdict, so nothing can be written before the walk ends.
    const pages = fromEvents(writing, (page) => page.forEach((event) => digest.add(event)));
    let step = await pages.next();
    while (!step.done) step = await pages.next();
    const { events, verdict, walk } = step.value;
    const currentAccess = await context.database.forTenant(
      tenant.id,
      readCurrentAccess,
      'REPEATABLE READ',
    );

    // Loaded here, so that no process pays for pdfkit when it starts.
    const { render } = await import('./render.js');
    yield await render({
      report,
      tenant,
      madeAt,
      digest,
      verdict,
      currentAccess,
      erasures: walk.notices.erasures,
      gaps: walk.notices.gaps,
      fingerprints: publicKeysOf(walk.keyring).map(({ fingerprint }) => fingerprint),
    });
    return { events, verdict };
  },
};
