/** After a failover the old primary may keep its connections, as a replica. */
export const isDemoted = ({ message }: Error): boolean => message.includes('READONLY');
