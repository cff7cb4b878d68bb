# The MPI dispatcher, and a wrapper for each binary interface that some mpicc here builds for. See dispatch.h.
#
# MPICC names one compiler, with its options; of two for one interface, it is the one used. MORE_MPICC lists others,
# without options. An MPICC that is given, but empty or missing, turns MPI off.
MORE_MPICC ?= mpicc.mpich mpicc.openmpi $(wildcard /usr/lib64/mpich/bin/mpicc /usr/lib64/openmpi/bin/mpicc)
ifeq ($(origin MPICC),undefined)
MPICC := mpicc
MPI_WANTED := yes
else
MPI_WANTED := $(shell command -v $(firstword $(MPICC)) 2>/dev/null)
endif

# $(call note_mpicc,COMPILER,INTERFACE)
define note_mpicc
ifneq ($(filter-out $(MPI_ABIS),$(2)),)
MPI_ABIS += $(2)
MPICC_FOR_$(2) := $(1)
endif
endef
try_mpicc = $(eval $(call note_mpicc,$(1),$(shell lib/record/mpi/name-abi $(1))))

MPI_ABIS :=
ifneq ($(MPI_WANTED),)
$(call try_mpicc,$(MPICC))
$(foreach compiler,$(MORE_MPICC),$(call try_mpicc,$(compiler)))
endif

MPI_DISPATCHER := $(patsubst %.c,$(BUILD)/%.o,$(wildcard lib/record/mpi/*.c))
MPI_LIBRARIES := $(if $(MPI_ABIS),libprofkit-mpi.so $(MPI_ABIS:%=libprofkit-mpi-%.so))
mpi_wrapper_objects = $(patsubst lib/record/mpi/wrapper/%.c,$(BUILD)/lib/record/mpi/$(1)/%.o,\
    $(wildcard lib/record/mpi/wrapper/*.c))

# MPICH's mpi.h has the most calls.
LINT_MPICC = $(or $(MPICC_FOR_mpich),$(MPICC))
LINT_FLAGS += $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(LINT_MPICC) -show 2>/dev/null)))

$(MPI_DISPATCHER): $(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(call step,CC) $(CC) $(RECORD_FLAGS) -c $< -o $@

# An entry ends in a jump, so that it leaves no frame in a sampled stack. LTO would lose its versions.
$(BUILD)/lib/record/mpi/entries.o: RECORD_FLAGS += -O2 -fno-lto

$(BUILD)/libprofkit-mpi.so: $(MPI_DISPATCHER) lib/record/mpi/versions.map $(BUILD)/libprofkit.so
	$(call step,LINK) $(CC) $(RECORD_LINK) $(MPI_DISPATCHER) $(RECORD_ADDON) \
	    -Wl,--version-script=lib/record/mpi/versions.map -o $@

# $(call mpi_wrapper_rules,INTERFACE). The link is by $(CC), which adds no MPI.
define mpi_wrapper_rules
$(BUILD)/lib/record/mpi/$(1)/%.o: lib/record/mpi/wrapper/%.c
	@mkdir -p $$(@D)
	$$(call step,MPICC) $$(MPICC_FOR_$(1)) $$(RECORD_FLAGS) -c $$< -o $$@

$(BUILD)/libprofkit-mpi-$(1).so: $(call mpi_wrapper_objects,$(1)) $(BUILD)/libprofkit.so
	$$(call step,LINK) $$(CC) $$(RECORD_LINK) $$(filter %.o,$$^) $$(RECORD_ADDON) -o $$@

-include $(patsubst %.o,%.d,$(call mpi_wrapper_objects,$(1)))
endef
$(foreach abi,$(MPI_ABIS),$(eval $(call mpi_wrapper_rules,$(abi))))

-include $(MPI_DISPATCHER:.o=.d)
