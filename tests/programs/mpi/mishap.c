/* Rank 0 ends badly if rank 2's message comes first: as its argument says, by `abort`, by a send
 * to an `invalid` rank, by a `crash`, or in a loop that `spins`. With `early`, no rank gets to MPI. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
	const char *how = argc > 1 ? argv[1] : "";
	int rank, value;
	MPI_Status status;

	if (!strcmp(how, "early"))
		return 1;
	MPI_Init(NULL, NULL);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	if (rank == 0) {
		MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
		if (value == 2 && !strcmp(how, "abort"))
			MPI_Abort(MPI_COMM_WORLD, 1);
		if (value == 2 && !strcmp(how, "invalid"))
			MPI_Send(&value, 1, MPI_INT, 9, 0, MPI_COMM_WORLD);
		if (value == 2 && !strcmp(how, "crash"))
			raise(SIGKILL);
		if (value == 2 && !strcmp(how, "spins"))
			for (puts("spinning"), fflush(stdout);;)
				;
		MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
	} else {
		MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
	}
	MPI_Finalize();
	return 0;
}
