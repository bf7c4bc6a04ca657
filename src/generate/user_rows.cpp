#include "generate/user_rows.hpp"

#include <array>
#include <string_view>

#include "generate/random.hpp"

namespace zipper {
namespace {

using namespace std::string_view_literals;

enum Place { kId, kLogin, kNick, kName, kPhone, kEmail, kGender, kLevel, kBirthday, kCreated, kOperated };

constexpr auto kSurnames =
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈"sv;
constexpr auto kGivenNames =
    "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚英华玉兰萍红玲芬燕彬鹏辉宇浩凯健俊帆旭宁欣怡婷雪琳晨阳博文轩涵"sv;
constexpr std::array kNickPrefixes = {"小"sv, "阿"sv, "大"sv, "老"sv};
constexpr std::array kSyllables = {"wang"sv, "li"sv,  "zhang"sv, "liu"sv,  "chen"sv, "yang"sv,
                                   "zhao"sv, "wu"sv,  "zhou"sv,  "xu"sv,   "sun"sv,  "ma"sv,
                                   "lin"sv,  "wei"sv, "fang"sv,  "min"sv,  "jing"sv, "lei"sv,
                                   "jun"sv,  "yan"sv, "tao"sv,   "ming"sv, "hua"sv,  "yu"sv};
constexpr std::array kDomains = {"@qq.com"sv,   "@163.com"sv,   "@126.com"sv,
                                 "@sina.com"sv, "@gmail.com"sv, "@yeah.net"sv};
constexpr std::array kPhonePrefixes = {"138"sv, "139"sv, "136"sv, "135"sv,
                                       "150"sv, "158"sv, "186"sv, "177"sv};

/// A short value, put together on the stack.
class Text {
 public:
  Text& operator<<(std::string_view piece) {
    size_ += piece.copy(bytes_.data() + size_, piece.size());
    return *this;
  }
  Text& digits(Random& random, int64_t count) {
    for (; count > 0; --count) bytes_[size_++] = static_cast<char>('0' + random.below(10));
    return *this;
  }
  operator std::string_view() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, 48> bytes_{};
  size_t size_ = 0;
};

std::string_view character_of(std::string_view characters, Random& random) {
  constexpr int kBytes = 3;
  return characters.substr(random.mostly_low(std::ssize(characters) / kBytes) * kBytes, kBytes);
}

int64_t time_on(Day day, Random& random) {
  return day * kMicrosPerDay + random.below(86'400) * kMicrosPerSecond;
}

void append_unless(bool is_null, ColumnBuilder& column, std::string_view text) {
  is_null ? column.append_null() : column.append_text(text);
}

}  // namespace

Schema user_schema() {
  return {{"id", Kind::int64},
          {"login_name", Kind::string},
          {"nick_name", Kind::string},
          {"name", Kind::string},
          {"phone_num", Kind::string},
          {"email", Kind::string},
          {"gender", Kind::string},
          {"user_level", Kind::int32},
          {"birthday", Kind::date},
          {"create_time", Kind::timestamp},
          {"operate_time", Kind::timestamp}};
}

UserRows::UserRows(uint64_t seed, size_t expected_rows) : seed_(seed) {
  for (const Field& field : user_schema()) columns_.emplace_back(field.type, expected_rows);
}

// Each draw is a statement or an operand of `<<`, whose order the language fixes: all compilers agree on the
// rows.
void UserRows::append(const UserState& state) {
  Random person(seed_, state.id, 0);
  Random change(seed_, state.id, state.since);
  columns_[kId].append(state.id);

  Text login;
  login << person.pick(kSyllables) << person.pick(kSyllables);
  Text email = login;
  columns_[kLogin].append_text(login.digits(person, 3 + person.below(3)));
  email.digits(person, 3 + person.below(4)) << person.pick(kDomains);
  append_unless(person.chance(3), columns_[kEmail], email);

  Text name;
  name << character_of(kSurnames, person) << character_of(kGivenNames, person);
  if (person.chance(70)) name << character_of(kGivenNames, person);
  columns_[kName].append_text(name);

  constexpr std::array kGenders = {"M"sv, "F"sv};
  const std::string_view gender = kGenders[person.below(2)];
  append_unless(person.chance(10), columns_[kGender], gender);
  constexpr Day kOldestBirthday = -3653;  // 1960-01-01
  columns_[kBirthday].append(static_cast<Day>(kOldestBirthday + person.below(45 * 365)));
  columns_[kCreated].append(time_on(state.created, person));

  Text nick;
  nick << change.pick(kNickPrefixes) << character_of(kGivenNames, change);
  if (change.chance(70)) nick << character_of(kGivenNames, change);
  append_unless(change.chance(5), columns_[kNick], nick);
  columns_[kLevel].append(static_cast<int32_t>(1 + change.mostly_low(5)));

  Random& line = change.chance(40) ? change : person;
  Text phone;
  phone << line.pick(kPhonePrefixes);
  columns_[kPhone].append_text(phone.digits(line, 8));

  if (state.since == state.created) {
    columns_[kOperated].append_null();
  } else {
    columns_[kOperated].append(time_on(state.since, change));
  }
}

Chunk UserRows::finish() {
  Chunk chunk;
  for (ColumnBuilder& column : columns_) chunk.columns.push_back(column.finish());
  return chunk;
}

}  // namespace zipper
