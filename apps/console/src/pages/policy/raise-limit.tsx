import { lazy, Suspense, useState, type ReactNode } from 'react';
import { useVisit } from '../../api/visit.js';
import { RowButton, takeFocus } from '../../ui/dialog.js';
import { Note } from '../../ui/text.js';
import type { ToolLimit } from './raise-limit-dialogs.js';

// The overview does without the weight of the form and the review.
const Dialogs = lazy(() => import('./raise-limit-dialogs.js'));

interface Raising {
  /** Nothing, for a role that may not change the policy. */
  readonly buttonFor: (limit: ToolLimit) => ReactNode;
  /** The dialogs, and then what they saved. It must outlast the button. */
  readonly progress: ReactNode;
}

export function useRaiseLimit(): Raising {
  const { may } = useVisit();
  const [limit, setLimit] = useState<ToolLimit>();
  const [saved, setSaved] = useState<string>();
  const open = (chosen: ToolLimit): void => {
    setSaved(undefined);
    setLimit(chosen);
  };
  return {
    buttonFor: (one) =>
      may('POST /policy/raise-limit') && (
        <RowButton
          label="Raise the limit"
          title={`Raise the limit of ${one.rate} for ${one.tool}`}
          onClick={() => open(one)}
        />
      ),
    progress: limit ? (
      <Suspense>
        <Dialogs
          limit={limit}
          onClose={() => setLimit(undefined)}
          onSaved={(rate, version) => {
            setLimit(undefined);
            setSaved(`Saved as version ${version}: the limit for ${limit.tool} is ${rate}.`);
          }}
        />
      </Suspense>
    ) : (
      saved && (
        <div tabIndex={-1} ref={takeFocus}>
          <Note tone="good">{saved}</Note>
        </div>
      )
    ),
  };
}
