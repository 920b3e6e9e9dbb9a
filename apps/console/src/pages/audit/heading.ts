export const HEADING = {
  title: 'Audit',
  description: 'Every call and every change, in a chain where tampering shows.',
  tabs: [
    { href: '/audit', label: 'Events' },
    { href: '/audit/verifications', label: 'Verifications' },
    { href: '/audit/reports', label: 'Reports' },
    { href: '/audit/siem', label: 'SIEM' },
  ],
};

export const BACK = { href: '/audit', label: 'Audit' };
