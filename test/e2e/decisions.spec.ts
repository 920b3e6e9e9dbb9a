import { quickCases } from '../support/decisions/cases.js';
import { useDeployment } from '../support/deployment.js';

const deployment = useDeployment();

quickCases(deployment, () => [deployment.gatehouse.env.GATEHOUSE_PROXY_PORT]);
