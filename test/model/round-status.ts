/** Predicates on the reference model's current round. */

export const isWithExecutor = ({ round }) => ['SENT', 'WORKING'].includes(round?.status) && !round.interrupted;
