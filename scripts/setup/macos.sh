# Clang and libc++ from Debian: the compiler and the C++ library of a Mac.
need_packages clang-19 libc++-19-dev libc++abi-19-dev lld-19
