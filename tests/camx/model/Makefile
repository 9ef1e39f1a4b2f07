# A stand-in for CAMx, with the names and landmarks that the patcher looks for and none of its code.
FC = gfortran
SRC = ./src
FLGS = -O2 -fconvert=big-endian -frecord-marker=4 -ffixed-line-length-0 $(EXTRA)
LIBS =

PARTS = $(SRC)/controls.o \
        $(SRC)/hadvppm.o \
        $(SRC)/xyadvec.o \
        $(SRC)/main.o

all:
	$(MAKE) model

model: $(PARTS)
	$(FC) -o $@ $(FLGS) $(PARTS) $(LIBS)

$(SRC)/hadvppm.o $(SRC)/xyadvec.o $(SRC)/main.o: $(SRC)/controls.o

.SUFFIXES: .f .f90
.f.o:
	$(FC) -c -o $@ $(FLGS) $<
.f90.o:
	$(FC) -c -o $@ $(FLGS) $<
