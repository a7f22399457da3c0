# WebAssembly with WASI, by clang and Debian's wasi-libc, with node to run what it builds.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,-z,stack-size=1048576,--stack-first")
# node's fast calls into WASI can start a garbage collection that crashes it (its issue 46777).
set(CMAKE_CROSSCOMPILING_EMULATOR node --no-warnings --experimental-wasi-unstable-preview1
    --no-turbo-fast-api-calls ${CMAKE_CURRENT_LIST_DIR}/../../tests/cross/wasi.mjs)
