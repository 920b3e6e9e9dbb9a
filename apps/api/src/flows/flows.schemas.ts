import { z } from 'zod';
import { timestamp } from '../http/fields.js';

export const markSchema = z.object({
  kind: z.enum(['called', 'succeeded', 'label']),
  name: z.string(),
  callId: z.uuid().nullable(),
  markedAt: timestamp,
});

export const FlowView = z.object({ labels: z.array(z.string()), marks: z.array(markSchema) });
export type FlowView = z.infer<typeof FlowView>;
