/* MPI's start and end, for Fortran compilers that this MPI has no modules for. */
#include <mpi.h>

void join_world(int *comm, int *rank) {
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    *comm = MPI_Comm_c2f(MPI_COMM_WORLD);
}

void leave_world(void) { MPI_Finalize(); }
