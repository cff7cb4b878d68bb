// Nearly all its time is in the standard library, and most of that is for one line.
#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

int main()
{
    std::vector<std::string> words;
    for (long i = 0; i < 1000000; i++)
        words.push_back(std::to_string(i * 7919 % 1000003));
    std::sort(words.begin(), words.end());
    std::puts(words.back().c_str());
}
