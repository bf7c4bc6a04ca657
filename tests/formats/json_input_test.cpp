#include "formats/input/limits.hpp"
#include "formats/reading.hpp"

namespace zipper {
namespace {

using testing::ElementsAre;
using testing::Pair;

/// JSON with apostrophes for quotes.
std::string lines(const Names& records) {
  std::string text = join(records, "\n") + "\n";
  std::ranges::replace(text, '\'', '"');
  return text;
}

class JsonInput : public InputTest {
 protected:
  Names read_lines(const Names& records) { return read_text(lines(records), "in.jsonl"); }
  std::string refusal_of(const Names& records) { return refusal(lines(records), "in.jsonl"); }
};

TEST_F(JsonInput, KeepsSpellingsAndMatchesMembersByName) {
  const Names records = {R"({'id':1.10,'v':'\u5f20\n\'','b':true})", "",
                         " { 'V' : '' , '\\u0069d' : 12345678901234567890123 }\r",
                         "{'id':-1e400,'v':null,'b':NaN}", "{}"};
  for (size_t padding = 0; padding < 130 * static_cast<size_t>(cluster.size() - 1) + 1; ++padding) {
    ASSERT_THAT(
        read_text("\xef\xbb\xbf" + lines(records) + std::string(padding, ' '), "part-0"),
        ElementsAre("id|v|b", "1.10|张\n\"|true", "12345678901234567890123||~", "-1e400|~|NaN", "~|~|~"));
  }
}

TEST_F(JsonInput, FindsColumnsAfterTheSample) {
  Names records(20'000, "{'id':1}");
  records[9'000] = "{'id':2,'late':'x'}";
  records.back() = "{'last':'y','late':'z'}";
  const Names rows = read_lines(records);
  EXPECT_THAT((Names{rows[0], rows[1], rows[9'001], rows.back()}),
              ElementsAre("id|late|last", "1|~|~", "2|x|~", "~|z|y"));
  context.table_columns = {"id", "last"};
  EXPECT_EQ(Input::open(cluster, options, context)->columns().size(), 3);
}

TEST_F(JsonInput, RefusesNestedColumnsUnlessSkipped) {
  EXPECT_THAT(refusal_of({"{'id':1,'tags':[1]}"}), Says("'tags' is nested", "--skip"));
  EXPECT_THAT(refusal_of({"{'id':1,'tags':null}", "{'id':2,'tags':{}}"}),
              Says("line 2, column tags", "--skip"));
  skipped = {"tags"};
  EXPECT_THAT(read_lines({"{'tags':[1,{'id':5}],'id':1}"}), ElementsAre("id", "1"));
  const std::string deep = std::string(kMaxJsonDepth, '[') + std::string(kMaxJsonDepth, ']');
  EXPECT_THAT(refusal_of({"{'id':1,'tags':" + deep + "}"}), Says("limit of 256"));
}

TEST_F(JsonInput, RefusesWhatIsNotOneObjectALine) {
  skipped = {"x"};
  for (const char* bad :
       {"{'id':2", "{'id':2}{'id':3}", "{'id':tru}", "{'id':'a}", "{'id':2,}", "{'id':2 3}", "7",
        "{'id':'\\q'}", "{'x':[1,,2],'id':2}", "{'x':{'a':'b':1},'id':2}", "{'id':}"}) {
    EXPECT_THAT(refusal_of({"{'id':1,'x':1}", bad}), Says("line 2", "JSON object")) << bad;
  }
  EXPECT_THAT(refusal_of({"[{'id':1}]"}), Says("jq -c '.[]'"));
  EXPECT_THAT(refusal_of({"{'id':1,'ID':2}"}), Says("two members"));
  EXPECT_THAT(refusal_of({"{'id':'\xff'}"}), Says("--encoding"));
}

TEST_F(JsonInput, ReadsDottedPaths) {
  context.json_paths = {"common.mid", "page", "page.last", "ts"};
  EXPECT_THAT(read_lines({"{'common':{'mid':'m','os':['x']},'page':{'last':'home'},'ts':1}",
                          "{'page':{},'start':{'ts':5}}", "{'page':null,'mid':'no','common':7}"}),
              ElementsAre("common.mid|page|page.last|ts", "m|{}|home|1", "~|{}|~|~", "~|~|~|~"));
}

TEST_F(JsonInput, ReadsMaxwell) {
  context.key = {"id"};
  const std::string table = "{'database':'g','table':'u',";
  EXPECT_THAT(
      read_lines(
          {table + "'type':'bootstrap-start','ts':5,'data':{}}",
           table + "'type':'bootstrap-insert','ts':5,'data':{'id':1,'v':'a'}}",
           table + "'type':'table-alter','ts':6000,'old':{'columns':[]},'sql':'alter'}",
           table + "'type':'update','ts':7,'position':'m.000001:4','data':{'id':1,'v':'b'},'old':{'v':'a'}}",
           table + "'type':'update','ts':8,'xid':3,'data':{'id':2,'v':'b'},'old':{'id':1}}",
           table + "'type':'delete','ts':9,'data':{'id':2,'v':'b'}}"}),
      ElementsAre("id|v", "I|~|~|1|a", "U|7|68719476740|1|b", "D|8|~|1|b", "U|8|~|2|b", "D|9|~|2|b"));
  EXPECT_THAT(counts, ElementsAre(Pair("ddl", 1), Pair("markers", 1)));
  EXPECT_THAT(refusal_of({table + "'type':'upsert','ts':1,'data':{'id':1}}"}), Says("line 1", "'upsert'"));
  options.format = "maxwell";
  EXPECT_THAT(refusal_of({table + "'type':'insert','data':{'id':1}}"}), Says("no 'ts'"));
  EXPECT_THAT(refusal_of({"{'id':1}"}), Says("--input-format"));
}

TEST_F(JsonInput, PicksOneTableFromAMixedLog) {
  Names records(2'000, "{'database':'g','table':'o','type':'insert','ts':1,'data':{'total':1}}");
  records.emplace_back("{'database':'g','table':'u','type':'insert','ts':2,'data':{'id':1}}");
  EXPECT_THAT(refusal_of(records), Says("'g.o'", "'g.u'", "--source"));
  EXPECT_THAT(refusal_of({records.front(), records.back()}), Says("--source"));
  options.source = "g.u";
  EXPECT_THAT(read_lines(records), ElementsAre("id", "I|2|~|1"));
  EXPECT_THAT(counts, ElementsAre(Pair("other_tables", 2'000)));
}

TEST_F(JsonInput, ReadsCanal) {
  context.key = {"id"};
  const std::string rest = "'database':'g','table':'u','es':1500,'ts':9000,'id':4,";
  EXPECT_THAT(
      read_lines({"{'data':[{'id':'1','v':null},{'id':'3','v':'b'}]," + rest +
                      "'isDdl':false,'old':[{'v':'a'},{'id':'2'}],'type':'UPDATE'}",
                  "{'data':null," + rest + "'isDdl':true,'type':'ALTER'}",
                  "{'data':null," + rest + "'isDdl':false,'type':'QUERY'}",
                  "{'data':[{'id':'1','v':null}]," + rest + "'isDdl':false,'old':null,'type':'DELETE'}"}),
      ElementsAre("id|v", "U|1.5|~|1|~", "D|1.5|~|2|b", "U|1.5|~|3|b", "D|1.5|~|1|~"));
  EXPECT_THAT(counts, ElementsAre(Pair("ddl", 1), Pair("markers", 1)));
}

TEST_F(JsonInput, ReadsDebezium) {
  context.key = {"id"};
  const std::string source =
      "'source':{'db':'g','schema':'p','table':'u','ts_ms':2000,'lsn':77},'ts_ms':9000}";
  options.source = "p.u";
  types["born"] = Kind::date;
  EXPECT_THAT(
      read_lines({"{'ts_ms':1}", "{'op':'r','before':null,'after':{'id':1,'born':18427}," + source,
                  "{'op':'u','before':{'id':1},'after':{'id':2,'born':'2020-01-01'}," + source,
                  "{'op':'d','before':{'id':2,'born':null},'after':null," + source, "null",
                  "{'schema':null,'payload':null}", "{'ddl':'ALTER'," + source, "{'status':'END','id':'5'}"}),
      ElementsAre("id|born", "I|~|~|1|2020-06-14", "D|2|77|1|2020-01-01", "U|2|77|2|2020-01-01",
                  "D|2|77|2|~"));
  EXPECT_THAT(counts, ElementsAre(Pair("ddl", 1), Pair("markers", 2), Pair("tombstones", 2)));
  EXPECT_THAT(refusal_of({"{'op':'u','after':{'id':1,'v':'__debezium_unavailable_value'}," + source}),
              Says("column v", "REPLICA IDENTITY"));
  types["at"] = Kind::timestamp;
  EXPECT_THAT(refusal_of({"{'op':'c','after':{'id':1,'at':15921864}," + source}),
              Says("column at", "schemas.enable"));
}

TEST_F(JsonInput, DecodesDebeziumsValues) {
  const std::string schema =
      "{'schema':{'type':'struct','fields':[{'field':'after','fields':["
      "{'type':'int32','name':'io.debezium.time.Date','field':'d'},"
      "{'type':'int64','name':'io.debezium.time.Timestamp','field':'ms'},"
      "{'type':'int64','name':'io.debezium.time.MicroTimestamp','field':'us'},"
      "{'type':'int64','name':'io.debezium.time.MicroTime','field':'t'},"
      "{'type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'},'field':'m'}"
      ","
      "{'type':'struct','name':'io.debezium.data.VariableScaleDecimal','fields':[],'field':'n'},"
      "{'type':'bytes','field':'b'}]},{'type':'string','field':'op'}]},"
      "'payload':{'op':'c','source':{'db':'g','table':'u','ts_ms':1000,'file':'b.000000','pos':9},'after':";
  EXPECT_THAT(read_lines({schema + "{'d':-1,'ms':1592186400500,'us':-1,'t':3723000000,'m':'BNI=','n':{'scale'"
                                   ":3,'value':'/w=='},'b':'YQD/'}}}",
                          schema + "{'m':1.5}}}"}),
              ElementsAre("d|ms|us|t|m|n|b",
                          "I|1|9|1969-12-31|2020-06-15 02:00:00.5|1969-12-31 "
                          "23:59:59.999999|01:02:03|12.34|-0.001|a\\x00\\xFF",
                          "I|1|9|~|~|~|~|1.5|~|~"));
  EXPECT_THAT(refusal_of({schema + "{'m':'12.34'}}}"}), Says("column m: '12.34'"));
}

}  // namespace
}  // namespace zipper
