# Builds and installs the C library on Linux: `make install PREFIX=/opt/stillwatch`.
# docs/c.md lists the variables, and docs/firmware.md shows them in a cross-build.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
TARGET ?=
CARGO ?= cargo
CARGO_FLAGS ?=
CARGO_TARGET_DIR ?= target
CROSS_COMPILE ?=
OBJCOPY ?= $(CROSS_COMPILE)objcopy
export CARGO_TARGET_DIR

ifdef CROSS_COMPILE
CC := $(CROSS_COMPILE)gcc
AR := $(CROSS_COMPILE)ar
endif

profile := release

# No threads, explicit vectors, and a standard library without its backtrace printer.
ifdef FIRMWARE
profile := firmware
export RUSTC_BOOTSTRAP := 1
export RUSTFLAGS += -Zlocation-detail=none -Zfmt-debug=none
override CARGO_FLAGS += --no-default-features --features stillwatch-compute/nightly \
	-Zbuild-std=std,panic_unwind -Zbuild-std-features=panic-unwind,optimize_for_size
endif

# Rust links musl statically unless told otherwise, and then makes no shared library.
ifneq ($(findstring musl,$(TARGET)),)
export RUSTFLAGS += -Ctarget-feature=-crt-static
endif

version := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
abi := $(shell sed -n 's/^.define STILLWATCH_ABI_VERSION //p' include/stillwatch.h)
soname := libstillwatch.so.$(abi)
# As usual, the file's name starts with its soname: the ABI version stands for the major one.
shared := $(soname).$(word 2,$(subst ., ,$(version))).$(word 3,$(subst ., ,$(version)))
built := $(CARGO_TARGET_DIR)/$(TARGET:%=%/)$(profile)
sources := $(shell find crates -name '*.rs' -o -name Cargo.toml) Cargo.toml Cargo.lock Makefile

# The fifth byte of an ELF file is 1 for 32 bits, and 2 for 64.
fill = sed -e 's|@VERSION@|$(version)|; s|@SHARED@|$(shared)|; s|@SONAME@|$(soname)|' \
	-e "s|@PREFIX@|$$(realpath -ms '$(PREFIX)')|" \
	-e "s|@PREFIX_TO_LIB@|$$(realpath -ms --relative-to='$(PREFIX)' '$(LIBDIR)')|" \
	-e "s|@PREFIX_TO_INCLUDE@|$$(realpath -ms --relative-to='$(PREFIX)' '$(INCLUDEDIR)')|" \
	-e "s|@POINTER_BYTES@|$$((4 * $$(od -An -tu1 -j4 -N1 $(built)/libstillwatch_capi.so)))|" \
	-e "s|@LIB_TO_INCLUDE@|$$(realpath -ms --relative-to='$(LIBDIR)' '$(INCLUDEDIR)')|"

.PHONY: all install force
.DELETE_ON_ERROR:

all: $(built)/libstillwatch.a

# Only a change of flags or sources calls Cargo, so `make && sudo make install` does not need it.
$(built)/flags: force
	@mkdir -p $(built) && echo '$(CARGO_FLAGS)' | cmp -s - $@ || echo '$(CARGO_FLAGS)' > $@

# Cargo's archive shows Rust's runtime to the linker, where it could clash with another Rust
# library. So its objects are joined into one, in which only our functions stay global.
$(built)/libstillwatch.a: $(sources) $(built)/flags
	$(CARGO) rustc --locked -p stillwatch-capi --lib --profile $(profile) --crate-type cdylib,staticlib \
		$(if $(TARGET),--target $(TARGET) --config 'target.$(TARGET).linker="$(CC)"') $(CARGO_FLAGS) \
		-- -C strip=symbols -C link-arg=-Wl,-soname,$(soname)
	$(CC) -r -nostdlib -Wl,--gc-sections,--force-group-allocation,-u,stillwatch_version \
		-Wl,--gc-keep-exported $(built)/libstillwatch_capi.a -o $(built)/stillwatch.o
	$(OBJCOPY) --strip-debug -R .llvmbc -R .llvmcmd -w --keep-global-symbol 'stillwatch_*' $(built)/stillwatch.o
	rm -f $@ && $(AR) rcs $@ $(built)/stillwatch.o

install: all
	install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)' include/*
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(built)/libstillwatch.a
	install -m 755 $(built)/libstillwatch_capi.so '$(DESTDIR)$(LIBDIR)/$(shared)'
	ln -sf $(shared) '$(DESTDIR)$(LIBDIR)/$(soname)'
	ln -sf $(soname) '$(DESTDIR)$(LIBDIR)/libstillwatch.so'
	install -d '$(DESTDIR)$(LIBDIR)/pkgconfig' '$(DESTDIR)$(LIBDIR)/cmake/Stillwatch'
	$(fill) bindings/install/stillwatch.pc.in > '$(DESTDIR)$(LIBDIR)/pkgconfig/stillwatch.pc'
	for name in StillwatchConfig StillwatchConfigVersion; do \
		$(fill) bindings/install/$$name.cmake.in > '$(DESTDIR)$(LIBDIR)/cmake/Stillwatch/'$$name.cmake || exit; \
	done
