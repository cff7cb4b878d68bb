#include "lib/document/wording.h"

Wording unit_wording(Unit unit)
{
    if (unit_is_time(unit)) {
        return (Wording){.noun = "time",
                         .cost = "time",
                         .figures = "times",
                         .slow = "slow",
                         .slower = "slower",
                         .slowest = "slowest",
                         .slowdown = "slowdown"};
    }
    return (Wording){.noun = unit_name(unit),
                     .cost = "cost",
                     .figures = "figures",
                     .slow = "heavy",
                     .slower = "heavier",
                     .slowest = "heaviest",
                     .slowdown = "rise"};
}

Words capitalised(const char *text)
{
    Words words;
    g_strlcpy(words.text, text, sizeof words.text);
    words.text[0] = g_ascii_toupper(words.text[0]);
    return words;
}
