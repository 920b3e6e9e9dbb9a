import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import { Database } from '#libs/database';
import { Public } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { Problem } from '../http/problem.js';

const Status = z.object({ status: z.literal('ok') });
type Status = z.infer<typeof Status>;

@ApiTags('Health')
@Controller()
export class HealthController {
  constructor(private readonly database: Database) {}

  @Get('healthz')
  @Public()
  @Answers(200, Status, 'Whether the process is alive')
  alive(): Status {
    return { status: 'ok' };
  }

  @Get('readyz')
  @Public()
  @Answers(200, Status, 'Whether the API can serve')
  async ready(): Promise<Status> {
    const fault = await this.database.fault();
    if (fault) throw new Problem('database_unavailable', `The API is not ready: ${fault.reason}.`);
    return { status: 'ok' };
  }
}
