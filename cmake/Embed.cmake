# A script that writes OUTPUT: the text of the files that GPU kernels are compiled from, and a
# digest of all the library's sources. src/gpu/sources.h declares both.
file(GLOB embedded RELATIVE ${ROOT}/src
     ${ROOT}/src/gpu/kernels/* ${ROOT}/src/math/*.h ${ROOT}/src/base/args/*.h)
set(text "#include \"gpu/sources.h\"\n")
set(entries "")
foreach(path ${embedded})
  file(READ ${ROOT}/src/${path} digits HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
  string(MAKE_C_IDENTIFIER ${path} name)
  string(APPEND text "static const unsigned char ${name}[] = {${bytes}0};\n")
  string(APPEND entries "{\"${path}\", ${name}},\n")
endforeach()

file(GLOB_RECURSE everything ${ROOT}/src/*.c ${ROOT}/src/*.h ${ROOT}/src/*.cl ${ROOT}/include/*.h)
set(digests "")
foreach(path ${everything})
  file(SHA256 ${path} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 digest "${digests}")

file(WRITE ${OUTPUT} "${text}const sbi_source sbi_sources[] = {\n${entries}{NULL, NULL}};\n"
                     "const char sbi_build_digest[] = \"${digest}\";\n")
