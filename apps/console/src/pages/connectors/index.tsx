import type { ReactNode } from 'react';
import { Redirect, Route, Switch } from 'wouter';
import { ConnectorList } from './connector-list.js';
import { ConnectorPage } from './connector-page.js';

export default function Connectors(): ReactNode {
  return (
    <Switch>
      <Route path="/connectors" component={ConnectorList} />
      <Route path="/connectors/:name">
        {({ name }) => <ConnectorPage key={name} name={name} />}
      </Route>
      <Redirect to="/connectors" replace />
    </Switch>
  );
}
