/** Ends a request's way through the pipeline. */
export class Stop {
  constructor(readonly because: 'answered' | 'unconfirmed' | 'rejected') {}
}

export const ANSWERED = new Stop('answered');
/** The request must be decided again, on a snapshot that is known to be current. */
export const UNCONFIRMED = new Stop('unconfirmed');

/** A step returns what it was given with what it has learned, or it stops the request. */
export type Step<In, Out> = (input: In) => Out | Stop | Promise<Out | Stop>;

interface Pipeline<In, Out> {
  readonly run: (input: In) => Promise<Out | Stop>;
  next<Next>(step: Step<Out, Next>): Pipeline<In, Exclude<Next, Stop>>;
}

/** The types make sure that no step comes before one whose findings it needs. */
export function begin<In, Out>(first: Step<In, Out>): Pipeline<In, Exclude<Out, Stop>> {
  return pipelineOf([first as Step<unknown, unknown>]);
}

function pipelineOf<In, Out>(steps: readonly Step<unknown, unknown>[]): Pipeline<In, Out> {
  return {
    async run(input) {
      let value: unknown = input;
      for (const step of steps) {
        value = step(value);
        if (value instanceof Promise) value = await value;
        if (value instanceof Stop) break;
      }
      return value as Out | Stop;
    },
    next: (step) => pipelineOf([...steps, step as Step<unknown, unknown>]),
  };
}
