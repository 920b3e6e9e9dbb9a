import { objecting, stateless } from '../check.js';

/** The proxy turns such a request away before it reads it. So this meets only a held or running call, and `explain`. */
export const admission = stateless({
  id: 'admission',
  appliesTo: ['call', 'running'],
  prepare: ({ notAdmitted }) => notAdmitted && objecting(notAdmitted),
});
