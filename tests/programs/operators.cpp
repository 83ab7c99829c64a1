// Scenarios for new and delete. With OWN_OPERATORS, the program replaces the two basic operators.
#include <cstdint>
#include <iostream>
#include <locale>
#include <new>
#include <string>

#include "scenario.h"

#ifdef OWN_OPERATORS
static int own_calls;

void *operator new(std::size_t size)
{
    own_calls++;
    void *const block = size < SIZE_MAX / 4 ? malloc(size + 16) : nullptr;
    if (block == nullptr)
        throw std::bad_alloc();
    return static_cast<char *>(block) + 16;
}

void operator delete(void *ptr) noexcept
{
    free(ptr != nullptr ? static_cast<char *>(ptr) - 16 : nullptr);
}

SCENARIO(own_operators_are_used)
{
    const int before = own_calls;
    delete[] new char[10];
    delete new int;
    assert(own_calls > before);
}
#endif

struct Base {
    char bytes[8];
};

struct Derived : Base {
    char more[32];
};

template <std::size_t boundary, typename... Alignment>
static void use_every_operator(Alignment... alignment)
{
    const auto aligned = [](void *ptr) {
        assert(reinterpret_cast<std::uintptr_t>(ptr) % boundary == 0);
        return ptr;
    };
    operator delete(aligned(operator new(10, alignment...)), alignment...);
    operator delete[](aligned(operator new[](10, alignment...)), alignment...);
    operator delete(operator new(10, alignment...), 10, alignment...);
    operator delete[](operator new[](10, alignment...), 10, alignment...);
    operator delete(aligned(operator new(10, alignment..., std::nothrow)), alignment...,
                    std::nothrow);
    operator delete[](aligned(operator new[](10, alignment..., std::nothrow)), alignment...,
                      std::nothrow);
    assert(operator new(SIZE_MAX - 4096, alignment..., std::nothrow) == nullptr);
}

SCENARIO(every_operator)
{
    std::ios::sync_with_stdio(false);
    std::locale::global(std::locale("C.UTF-8"));
    use_every_operator<16>();
    use_every_operator<256>(std::align_val_t(256));
    std::string text;
    for (int i = 0; i < 100; i++)
        text += std::to_string(i);
    std::cout << text << '\n';
}

SCENARIO(run_out_of_memory)
{
    std::set_new_handler([] {
        std::cout << "handler\n";
        std::set_new_handler(nullptr);
    });
    try {
        operator delete(operator new(SIZE_MAX - 4096));
    } catch (const std::bad_alloc &) {
        std::cout << "caught\n";
    }
}

SCENARIO(delete_through_base)
{
    const Base *const object = new Derived; // the site
    delete object;
}
