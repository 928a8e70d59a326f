// Included ahead of each source. It makes C++'s unstable sorts reverse their range first where the shim
// says so, which leaves ties in another valid order.
#ifdef __cplusplus
#pragma GCC system_header

#define sort samerun_own_sort
#define nth_element samerun_own_nth_element
#define partial_sort samerun_own_partial_sort
#include <algorithm>
#undef sort
#undef nth_element
#undef partial_sort

extern "C" bool samerun_reverses(const char *name);

#if __cplusplus > 201703L
#define SAMERUN_CONSTEXPR_ constexpr
#else
#define SAMERUN_CONSTEXPR_
#endif

namespace std {
template <class Iterator> SAMERUN_CONSTEXPR_ void samerun_reorder(const char *name, Iterator first, Iterator last) {
    if (!__builtin_is_constant_evaluated() && last - first > 1 && samerun_reverses(name)) std::reverse(first, last);
}

template <class Iterator, class... Rest> SAMERUN_CONSTEXPR_ void sort(Iterator first, Iterator last, Rest... rest) {
    std::samerun_reorder("std::sort", first, last);
    std::samerun_own_sort(first, last, rest...);
}

template <class Iterator, class... Rest> SAMERUN_CONSTEXPR_ void nth_element(Iterator first, Iterator nth, Iterator last, Rest... rest) {
    std::samerun_reorder("nth_element", first, last);
    std::samerun_own_nth_element(first, nth, last, rest...);
}

template <class Iterator, class... Rest> SAMERUN_CONSTEXPR_ void partial_sort(Iterator first, Iterator middle, Iterator last, Rest... rest) {
    std::samerun_reorder("partial_sort", first, last);
    std::samerun_own_partial_sort(first, middle, last, rest...);
}

#if __cplusplus > 201703L && defined(__cpp_lib_ranges)
namespace ranges {
inline constexpr auto sort = []<class First, class... Rest>(First &&first, Rest &&...rest) {
    if constexpr (common_range<First>) std::samerun_reorder("ranges::sort", ranges::begin(first), ranges::end(first));
    return samerun_own_sort(static_cast<First &&>(first), static_cast<Rest &&>(rest)...);
};
inline constexpr auto nth_element = samerun_own_nth_element;
inline constexpr auto partial_sort = samerun_own_partial_sort;
}
#endif
}
#endif
