/* A master hands three tasks to whichever worker answers first. Correct. */
#include <mpi.h>

enum { TASK, RESULT, DONE };
#define TASKS 3

int main(int argc, char **argv)
{
	int rank, size, value = 0;
	MPI_Status status;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	if (rank == 0) {
		int sent = 0;
		for (int worker = 1; worker < size; worker++, sent++)
			MPI_Send(&sent, 1, MPI_INT, worker, TASK, MPI_COMM_WORLD);
		for (int received = 0; received < TASKS; received++) {
			MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, RESULT, MPI_COMM_WORLD, &status);
			int tag = sent++ < TASKS ? TASK : DONE;
			MPI_Send(&sent, 1, MPI_INT, status.MPI_SOURCE, tag, MPI_COMM_WORLD);
		}
	} else {
		for (;;) {
			MPI_Recv(&value, 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
			if (status.MPI_TAG == DONE)
				break;
			MPI_Send(&value, 1, MPI_INT, 0, RESULT, MPI_COMM_WORLD);
		}
	}
	MPI_Finalize();
	return 0;
}
