include build-aux/sources.am

AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir)/src $(DEPS_CFLAGS)
# Fused multiply-adds would make poses and splits depend on the processor.
AM_CFLAGS = -std=c11 -ffp-contract=off
STRICT_CFLAGS = $(AM_CFLAGS) -Wall -Wextra -Wconversion -Wshadow -Wmissing-prototypes $(WERROR)
LDADD = libgooseprep.a $(DEPS_LIBS)
ARFLAGS = cr

bin_PROGRAMS = gooseprep
gooseprep_SOURCES = $(cli_sources)
gooseprep_CFLAGS = $(STRICT_CFLAGS)

noinst_LIBRARIES = libgooseprep.a
libgooseprep_a_SOURCES = $(library_sources)
nodist_libgooseprep_a_SOURCES = resources.c
libgooseprep_a_CFLAGS = $(STRICT_CFLAGS)

resources.c: $(resources) build-aux/embed Makefile
	$(AM_V_GEN) (cd $(srcdir) && build-aux/embed $(resources)) > $@.tmp && mv $@.tmp $@

check_PROGRAMS = $(unit_tests)
TESTS = $(unit_tests)

dist_man_MANS = $(manual)
dist_doc_DATA = README.md NEWS

# Bash looks a completion up by the command's name.
completiondir = $(datadir)/bash-completion/completions
completion_DATA = build-aux/completion/gooseprep

EXTRA_DIST = $(completion_DATA) $(resources) .clang-format .clang-tidy .flake8 build-aux/build build-aux/embed \
  build-aux/lint build-aux/list-sources build-aux/packages examples tests
CLEANFILES = resources.c
