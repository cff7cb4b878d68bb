# The recorder's libraries. They are loaded into users' programs, so they take neither GLib nor $(SANITIZE).
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)
ifeq ($(origin FC),default)
FC := gfortran
endif
HAVE_FORTRAN := $(shell command -v $(firstword $(FC)) 2>/dev/null)

RECORD_FLAGS = -std=gnu11 -D_GNU_SOURCE -I. $(CPPFLAGS) $(WARNINGS) $(CFLAGS) -fPIC -fvisibility=hidden \
    -fasynchronous-unwind-tables -MMD -MP
# Bound at load time, because the first call of a function may come in a signal handler.
RECORD_LINK = $(CFLAGS) $(LDFLAGS) -shared -pthread -Wl,-z,now,-z,nodelete,-soname,$(@F)
RECORD_ADDON = -L$(BUILD) -lprofkit -ldl -Wl,-rpath,'$$ORIGIN'

record_objects = $(patsubst %,$(BUILD)/lib/record/%.o,$(1))
RECORD_STATIC := $(call record_objects,api comm file_name identity interval mappings mask modules output recorder \
    settings signals statistics system table text thread variables)
RECORD_SHARED := $(RECORD_STATIC) $(call record_objects,exec interpose new_threads other_stack sample_clock \
    sampling waits)
RECORD_UNWIND := $(call record_objects,unwind)
RECORD_UNWINDER := $(call record_objects,private_unwinder)
RECORD_SOCKETS := $(call record_objects,sockets)

include lib/record/mpi/mpi.mk

RECORD_LIBRARIES := libprofkit.so libprofkit.a libprofkit-sockets.so $(MPI_LIBRARIES)
RECORD_MODULE := $(if $(HAVE_FORTRAN),$(BUILD)/include/profkit.mod)

recorder: $(addprefix $(BUILD)/,$(RECORD_LIBRARIES)) $(BUILD)/include/profkit.h $(RECORD_MODULE)

$(RECORD_SHARED) $(RECORD_UNWIND) $(RECORD_SOCKETS): $(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(call step,CC) $(CC) $(RECORD_FLAGS) -c $< -o $@

# unwind.c says why the recorder has an unwinder of its own.
$(RECORD_UNWIND) $(call record_objects,other_stack): RECORD_FLAGS += -fno-lto
$(RECORD_UNWINDER): $(RECORD_UNWIND)
	$(call step,LINK) $(CC) -r -nostdlib $< -lgcc_eh -o $@ && \
	    $(OBJCOPY) --wildcard --localize-symbol='_Unwind_*' --localize-symbol=__frame_state_for \
	    --redefine-sym abort=pk_unwinder_failed $@

$(BUILD)/libprofkit.a: $(RECORD_STATIC) $(RECORD_UNWINDER)
	$(call step,AR) rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/libprofkit.so: $(RECORD_SHARED) $(RECORD_UNWINDER)
	$(call step,LINK) $(CC) $(RECORD_LINK) $^ -ldl -o $@

$(BUILD)/libprofkit-sockets.so: $(RECORD_SOCKETS) $(BUILD)/libprofkit.so
	$(call step,LINK) $(CC) $(RECORD_LINK) $(RECORD_SOCKETS) $(RECORD_ADDON) -o $@

$(BUILD)/include/profkit.h: lib/record/profkit.h
	$(call step,COPY) install -D -m 644 $< $@

# gfortran leaves a module's date alone when its content is the same.
$(BUILD)/include/profkit.mod: lib/record/profkit.f90
	@mkdir -p $(@D)
	$(call step,FC) $(FC) -fsyntax-only -J $(@D) $< && touch $@

RECORD_ROOT = $(DESTDIR)$(PREFIX)
NO_MPI_ADVICE := The recorder cannot record MPI: no MPI compiler was found. Load its module, or name it with MPICC=.

install-recorder: recorder
	install -d "$(RECORD_ROOT)/lib/pkgconfig" "$(RECORD_ROOT)/include/profkit"
	install -m 644 $(addprefix $(BUILD)/,$(RECORD_LIBRARIES)) "$(RECORD_ROOT)/lib"
	install -m 644 lib/record/profkit.h "$(RECORD_ROOT)/include"
	install -m 644 lib/record/profkit.f90 $(RECORD_MODULE) "$(RECORD_ROOT)/include/profkit"
	{ printf 'prefix=%s\n' "$(PREFIX)" | sed 's/ /\\ /g'; sed 's/@VERSION@/$(VERSION)/' lib/record/profkit.pc.in; } \
	    > "$(RECORD_ROOT)/lib/pkgconfig/profkit.pc"
	@echo "$(if $(MPI_ABIS),The recorder can record these MPIs: $(strip $(MPI_ABIS)).,$(NO_MPI_ADVICE))"

uninstall-recorder:
	for file in lib/libprofkit.so lib/libprofkit.a lib/libprofkit-sockets.so lib/libprofkit-mpi.so \
	    lib/pkgconfig/profkit.pc include/profkit.h include/profkit/profkit.f90 include/profkit/profkit.mod; do \
	    rm -f "$(RECORD_ROOT)/$$file"; \
	done
	rm -f "$(RECORD_ROOT)"/lib/libprofkit-mpi-*.so
	[ ! -d "$(RECORD_ROOT)/include/profkit" ] || rmdir --ignore-fail-on-non-empty "$(RECORD_ROOT)/include/profkit"

-include $(patsubst %.o,%.d,$(RECORD_SHARED) $(RECORD_UNWIND) $(RECORD_SOCKETS))
