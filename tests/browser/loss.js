// A short run in which acks=1 loses records, for the tests that study it.

export const SCENE = `cluster latency=20ms
topic orders assignment=1:2:3 min.insync.replicas=2
producer shop topic=orders acks=1
consumer billing topics=orders auto.offset.reset=earliest
`;

/** Two records are safe, and then five are lost. */
export const LOSS = `${SCENE}send shop 2\nwait 12s\ncut b1 b2,b3\nsend shop 5\nwait 2s\nkill b1\nwait 20s\n`;
