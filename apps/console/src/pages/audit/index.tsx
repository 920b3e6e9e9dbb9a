import type { ReactNode } from 'react';
import { Route, Switch } from 'wouter';
import './audit.css';
import { CallPage } from './calls/call-page.js';
import { SessionPage } from './calls/session-page.js';
import { EventsPage } from './events/events-page.js';
import { ReportsPage } from './reports/reports-page.js';
import { DestinationPage } from './siem/destination-page.js';
import { DestinationsPage } from './siem/destinations-page.js';
import { VerificationsPage } from './verifications/verifications-page.js';

export default function Audit(): ReactNode {
  return (
    <Switch>
      <Route path="/audit/calls/:callId">{({ callId }) => <CallPage callId={callId} />}</Route>
      <Route path="/audit/sessions/:id">{({ id }) => <SessionPage id={id} />}</Route>
      <Route path="/audit/verifications" component={VerificationsPage} />
      <Route path="/audit/reports" component={ReportsPage} />
      <Route path="/audit/siem" component={DestinationsPage} />
      <Route path="/audit/siem/:id">{({ id }) => <DestinationPage key={id} id={id} />}</Route>
      <Route component={EventsPage} />
    </Switch>
  );
}
