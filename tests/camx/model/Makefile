# A stand-in for CAMx, with the names and landmarks that the patcher looks for and none of its code.
FC = gfortran
SRC = ./src
GAS = ./gas
DIALECT = -fconvert=big-endian -frecord-marker=4 -ffixed-line-length-0
FLGS = -O2 -I$(GAS) $(DIALECT) $(EXTRA)
LIBS =

PARTS = $(SRC)/controls.o \
        $(GAS)/chmstry.o \
        $(SRC)/hadvppm.o \
        $(SRC)/xyadvec.o \
        $(SRC)/xfluxsa.o \
        $(SRC)/tridiag.o \
        $(SRC)/vrtslv.o \
        $(SRC)/vadvppm.o \
        $(SRC)/zadvec.o \
        $(SRC)/vdiffimp.o \
        $(SRC)/diffus.o \
        $(GAS)/ktherm.o $(GAS)/khetero.o $(GAS)/getznth.o $(GAS)/kphoto.o \
        $(GAS)/ebirxn1.o $(GAS)/ebirate1.o $(GAS)/hr_hox1.o $(GAS)/hr_nox1.o \
        $(GAS)/hr_nxy1.o $(GAS)/hr_pan1.o $(GAS)/hr_xo1.o \
        $(GAS)/ebisolv.o $(GAS)/chemdriv.o $(GAS)/cells.o \
        $(SRC)/driver.o \
        $(SRC)/CAMx.o

all:
	$(MAKE) model

model: $(PARTS)
	$(FC) -o $@ $(FLGS) $(PARTS) $(LIBS)

$(wordlist 3,$(words $(PARTS)),$(PARTS)): $(wordlist 1,2,$(PARTS))

.SUFFIXES: .f .f90
.f.o:
	$(FC) -c -o $@ $(FLGS) $<
.f90.o:
	$(FC) -c -o $@ $(FLGS) $(FREE_FORM) $<
