// Makes libstdc++ instantiate std::string in the user's code, where its accesses are profiled,
// in place of calling the copy in its shared library.
#include_next <bits/c++config.h>

#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1
