#include "hdf5/writer.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>

#include <numeric>

#include "base/fail.hpp"
#include "base/file.hpp"
#include "hdf5/reader.hpp"
#include "support/ranks.hpp"

namespace zipper::hdf5 {
namespace {

class Hdf5 : public RanksTest {};

TEST_F(Hdf5, BytesLieWhereTheWriterSays) {
  // Odd ranks have none.
  const std::string own(cluster.rank() % 2 == 0 ? 70'000 + cluster.rank() : 0,
                        static_cast<char>('a' + cluster.rank()));
  Writer writer(cluster, path("a.h5"));
  writer.set_attribute("version", 7);
  writer.set_attribute("name", "张三");
  const int64_t first = writer.write_bytes("first", own);
  const int64_t second = writer.write_bytes("second", "xy");
  writer.close();

  const std::string content = File(path("a.h5"), O_RDONLY).read_all();
  EXPECT_EQ(content.substr(first, own.size()), own);
  EXPECT_EQ(content.substr(second, 2), "xy");
  const int64_t total = cluster.sum(std::ssize(own));
  EXPECT_LT(std::ssize(content), total + 12'000) << "reserved space was not given back";
  const Reader reader(path("a.h5"));
  EXPECT_EQ(reader.integer_attribute("/", "version"), 7);
  EXPECT_EQ(reader.text_attribute("/", "name"), std::vector<std::string>{"张三"});
  EXPECT_EQ(reader.integer_attribute("/", "absent"), std::nullopt);
  EXPECT_EQ(reader.open("/first").length(), total);
}

TEST_F(Hdf5, ADatasetGrowsByManyChunks) {
  constexpr int64_t kEach = 1001;
  constexpr int64_t kRounds = 20;
  std::vector<int64_t> expected(kEach * kRounds * cluster.size());
  std::iota(expected.begin(), expected.end(), 1);
  Writer writer(cluster, path("a.h5"));
  writer.create_group("/g");
  const Writer::Dataset dataset = writer.create_dataset("/g/n", Element::int64, 0, 64);
  for (int64_t round = 0; round < kRounds; ++round) {
    writer.grow(dataset, (round + 1) * kEach * cluster.size());
    writer.reserve();
    const int64_t first = (round * cluster.size() + cluster.rank()) * kEach;
    writer.write(dataset, first, {reinterpret_cast<const char*>(&expected[first]), kEach * sizeof(int64_t)});
  }
  writer.close();

  const Array array = Reader(path("a.h5")).open("/g/n");
  std::vector<int64_t> values(array.length());
  array.read(0, array.length(), Element::int64, values.data());
  EXPECT_EQ(values, expected);
}

TEST_F(Hdf5, AFailureOnOneRankReleasesOpenFilesOnAll) {
  const auto error = error_of([&] {
    Writer one(cluster, path("a.h5"));
    Writer two(cluster, path("b.h5"));
    one.write_bytes("x", "abc");
    if (cluster.rank() == cluster.size() - 1) fail(Exit::refused, "no");
    two.write_bytes("x", "abc");
  });
  ASSERT_TRUE(error);
  EXPECT_STREQ(error->what(), "no");
  Writer again(cluster, path("a.h5"));  // HDF5 refuses a file that is still open.
  again.close();
}

TEST_F(Hdf5, AMissingDirectoryIsAnOrdinaryError) {
  const auto error = error_of([&] { Writer(cluster, path("none/a.h5")).close(); });
  ASSERT_TRUE(error);
  EXPECT_EQ(error->code(), Exit::system);
  EXPECT_THAT(error->what(), testing::HasSubstr("none/a.h5"));
}

}  // namespace
}  // namespace zipper::hdf5
