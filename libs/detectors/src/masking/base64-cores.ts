/** The part of its base64 that a text shows wherever it starts in a longer encoded text. */
export function base64Cores(text: string): string[] {
  const bytes = Buffer.from(text);
  return [0, 1, 2].flatMap((skipped) => {
    const whole = bytes.subarray(skipped, skipped + Math.floor((bytes.length - skipped) / 3) * 3);
    return whole.length >= 9 ? [whole.toString('base64'), whole.toString('base64url')] : [];
  });
}
