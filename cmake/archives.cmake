# Sets WARPFIT_ARCHIVE_INCLUDE and archive_libraries.
# A shared libarchive loads XML, Unicode and cryptography libraries at every start, and none is used here.
# The static one needs only its codecs. Each library is static where one is installed.
find_path(WARPFIT_ARCHIVE_INCLUDE archive.h REQUIRED)
foreach(name archive bz2 lzma zstd z)
  find_library(WARPFIT_LIB_${name} NAMES lib${name}.a ${name} lib${name}.so.5 NAMES_PER_DIR REQUIRED)
  list(APPEND archive_libraries ${WARPFIT_LIB_${name}})
endforeach()
