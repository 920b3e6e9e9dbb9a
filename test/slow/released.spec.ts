import { describePinnedData } from '../released/checks.js';

describePinnedData('embedded');
