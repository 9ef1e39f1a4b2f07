# A stand-in for CAMx, with the names and landmarks that the patcher looks for and none of its code.
FC = gfortran
SRC = ./src
DIALECT = -fconvert=big-endian -frecord-marker=4 -ffixed-line-length-0
FLGS = -O2 $(DIALECT) $(EXTRA)
LIBS =

PARTS = $(SRC)/controls.o \
        $(SRC)/hadvppm.o \
        $(SRC)/xyadvec.o \
        $(SRC)/xfluxsa.o \
        $(SRC)/tridiag.o \
        $(SRC)/vrtslv.o \
        $(SRC)/vadvppm.o \
        $(SRC)/zadvec.o \
        $(SRC)/vdiffimp.o \
        $(SRC)/diffus.o \
        $(SRC)/driver.o \
        $(SRC)/CAMx.o

all:
	$(MAKE) model

model: $(PARTS)
	$(FC) -o $@ $(FLGS) $(PARTS) $(LIBS)

$(wordlist 2,$(words $(PARTS)),$(PARTS)): $(firstword $(PARTS))

.SUFFIXES: .f .f90
.f.o:
	$(FC) -c -o $@ $(FLGS) $<
.f90.o:
	$(FC) -c -o $@ $(FLGS) $(FREE_FORM) $<
