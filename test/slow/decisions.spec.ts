import { slowCases } from '../support/decisions/cases.js';
import { useDeployment } from '../support/deployment.js';

const deployment = useDeployment();

slowCases(deployment, () => [deployment.gatehouse.env.GATEHOUSE_PROXY_PORT]);
