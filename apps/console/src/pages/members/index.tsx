import type { ReactNode } from 'react';
import { Redirect, Route, Switch } from 'wouter';
import { Page } from '../../ui/page.js';
import { MemberList } from './member-list.js';
import { People } from './people.js';
import { Provisioning } from './provisioning.js';

const TABS = [
  { href: '/members', label: 'Members' },
  { href: '/members/people', label: 'People' },
  { href: '/members/provisioning', label: 'Provisioning' },
];

export default function Members(): ReactNode {
  return (
    <Page title="Members" description="Who has access, and how much." tabs={TABS}>
      <Switch>
        <Route path="/members" component={MemberList} />
        <Route path="/members/people" component={People} />
        <Route path="/members/provisioning" component={Provisioning} />
        <Redirect to="/members" replace />
      </Switch>
    </Page>
  );
}
