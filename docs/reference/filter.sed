# Doxygen reads each header through this script, so that it sees the declarations as a caller uses them.
# Every line stays in its place, so Doxygen's warnings have the right line numbers.

# Some names are in parentheses, for engines that have macros called `check` and `verify`.
s/>\((check|verify)\)\(/> \1(/

# A caller never passes this parameter, which identifies the caller's shared library.
/,$/ {
    $!N
    s/,(\s*)detail::Build build = detail::this_build\(\)/\1/
}
s/, detail::Build build = detail::this_build\(\)//

# Hidden overloads take the large types that this constraint refuses.
s/^ *requires\(!detail::Large<T>\)$//

# The comments on these declarations explain what the hidden names stand for.
s/detail::FunctionRef/FunctionRef/
s/detail::Named<Value>/unspecified/
s/decltype\(detail::played_state\(std::declval<W&>\(\)\)\)/State\&/
s/ = detail::is_debug_build\(\)//

# A macro's expansion is private.
s/^(#define STELE_[A-Z]+\(.*\)) (\\|STELE_DETAIL_.*)$/\1/
s/^ +STELE_DETAIL_LISTING\(.*//
