#!/usr/bin/env bats
# Short C++ names in tables, and whole ones in data.
load helpers

INSERT='void std::vector<std::__cxx11::basic_string<char>, std::allocator<std::__cxx11::basic_string<char> > >::_M_realloc_insert<char const*>(char const*&&)'

stacks() {
    printf '%s\n' "main;app::load(char const*);$INSERT $1" 'main;scale(float) 300' 'main;scale(double) 200'
}

@test "people see short names, told apart, and programs both forms" {
    stacks 500 >a.folded
    run -0 profkit report a.folded --routines --call-trace forward
    says "/main/app::load/std::vector::_M_realloc_insert"
    says "scale(float)"
    never_says allocator
    run -0 profkit report a.folded --full-names
    says "$INSERT"
    holds '.routines[0] | .short_name == "std::vector::_M_realloc_insert" and (.name | startswith("void std::vector<"))' report a.folded
}

@test "filters match either form" {
    stacks 500 >a.folded
    for filter in --match='^std::vector::_M_realloc_insert$' --match='^void std::vector<' --routine-list=std::vector::_M_realloc_insert; do
        holds '[.routines[].self] == [500]' report a.folded "$filter"
    done
}

@test "a narrow terminal keeps the routine's own name, and cuts paths between routines" {
    stacks 500 >a.folded
    COLUMNS=50 run -0 profkit report a.folded --truncate --routines --call-trace forward
    (($(grep -c '_M_realloc_insert$' <<<"$output") == 2))
}

@test "diff and check show short names" {
    stacks 500 >a.folded
    stacks 5000 >b.folded
    run -0 profkit diff a.folded b.folded
    says std::vector::_M_realloc_insert
    never_says allocator
    run -1 profkit check --baseline a.folded b.folded
    says std::vector::_M_realloc_insert
    never_says allocator
}

@test "a contained Fortran procedure shows its host" {
    needs gfortran
    printf '%s\n' 'subroutine solve()' 'call residual()' contains 'subroutine residual()' 'end subroutine' 'end subroutine' \
        'program p' 'call solve()' end >p.f90
    gfortran -g -pg p.f90 -o app
    ./app
    run -0 profkit report gmon.out
    says solve::residual
}

@test "rules and history take a short name" {
    stacks 1500 >a.folded
    # 1500 of 2000 samples.
    printf '%s\n' '[^std::vector::_M_realloc_insert$]' 'max-share = 50%' >rules.ini
    run -1 profkit check --baseline a.folded a.folded --rules rules.ini
    says 75.0
    profkit import a.folded
    holds '.history[0].value == 1500' history std::vector::_M_realloc_insert
}
