import { Module } from '@nestjs/common';
import { ServersModule } from '../servers/servers.module.js';
import { PeopleController } from './people.controller.js';
import { PeopleService } from './people.service.js';

@Module({ imports: [ServersModule], controllers: [PeopleController], providers: [PeopleService] })
export class PeopleModule {}
