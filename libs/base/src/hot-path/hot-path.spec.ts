import { Abort, InFlightMap } from './index.js';

it('keeps a roster in order, while items are taken out during a walk', () => {
  const roster = new InFlightMap();
  const leaves = ['a', 'b', 'c'].map((letter) => roster.add({ letter }));
  roster.add({ letter: 'd' }, '1');
  const seen = [];
  for (const { letter } of roster) {
    seen.push(letter);
    leaves[1]();
  }
  expect([seen, roster.size, roster.get('1')]).toEqual([['a', 'c', 'd'], 3, { letter: 'd' }]);
  roster.delete('1');
  expect([roster.size, roster.get('1')]).toEqual([2, undefined]);
});

it("aborts as Node's own controller does", () => {
  const outcomeOf = (controller, signal) => {
    const heard = [];
    const [gone, dropped] = [() => heard.push('gone'), () => heard.push('dropped')];
    signal.addEventListener('abort', gone);
    signal.addEventListener('abort', () => {
      heard.push(signal.reason.message);
      signal.removeEventListener('abort', dropped);
      signal.addEventListener('abort', () => heard.push('late'));
    });
    signal.addEventListener('abort', dropped);
    signal.removeEventListener('abort', gone);
    const before = signal.aborted;
    controller.abort(new Error('first'));
    controller.abort(new Error('second'));
    return [before, signal.aborted, signal.reason.message, heard];
  };
  const [own, native] = [new Abort(), new AbortController()];
  expect(outcomeOf(own, own)).toEqual(outcomeOf(native, native.signal));
});
