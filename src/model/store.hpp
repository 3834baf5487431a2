// The folder in which warpfit keeps what it has measured, and the one form of its files:
//
//   warpfit KIND VERSION
//   NAME VALUE           any number of these; a reader passes over names that it does not know
//   check HASH           FNV-1a, in 16 hexadecimal digits, of all the bytes before this line
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace warpfit::store {

/// WARPFIT_HOME, or else warpfit/ in the user's XDG data folder. Empty if that is "off", or there is no home.
std::filesystem::path folder();

/// Makes a folder of the store, and returns it. Throws an Error that says what to do if it cannot be written.
std::filesystem::path writable_folder(std::string_view name);

/// Each value is one line of printable text.
using Fields = std::vector<std::pair<std::string, std::string>>;

std::string hash_of(std::string_view text);

std::string text_of(std::string_view kind, const Fields& fields);

/// Readers see the old file or the new, whoever else writes. Throws an Error if it fails.
void write(const std::filesystem::path& path, std::string_view text);

/// No more than any of these files can hold. Throws an InputError if it cannot be read.
std::string contents(const std::filesystem::path& path);

/// Throws an InputError that gives the file's `name` if it is not a whole one of this kind, or is of a later
/// version.
Fields parse(std::string_view whole, std::string_view kind, const std::string& name);

/// The first of this name, or else an empty one.
std::string value_of(const Fields& fields, std::string_view name);

/// With six digits, in any locale. Whole numbers are exact.
std::string text_of(double number);

/// NaN unless all of the text is a number.
double number_of(std::string_view text);

}  // namespace warpfit::store
