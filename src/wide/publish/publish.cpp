#include "wide/publish/publish.hpp"

#include <xxhash.h>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "column/builder.hpp"
#include "column/format.hpp"
#include "column/sort.hpp"
#include "formats/output/text_encoder.hpp"
#include "wide/publish/bulk.hpp"
#include "wide/publish/receipts.hpp"
#include "wide/view/wide_rows.hpp"

namespace zipper {
namespace {

/// A document on its way is a receipt with its JSON in place of the last column; NULL to delete it.
constexpr size_t kDocumentJson = kReceiptOwed;

/// The id is a digest of the key's text, so that a receipt can name an erased row without holding its key.
Chunk ids_of(const Chunk& keys) {
  Chunk texts;
  for (const Column& key : keys.columns) texts.columns.push_back(to_text(key));
  std::vector<uint64_t> high(keys.size()), low(keys.size());
  std::string spelled;
  for (size_t row = 0; row < keys.size(); ++row) {
    spelled.clear();
    for (const Column& text : texts.columns) spelled.append(text.text(row)).push_back('\n');
    const XXH128_hash_t digest = XXH3_128bits(spelled.data(), spelled.size());
    high[row] = digest.high64;
    low[row] = digest.low64;
  }
  return {{Column::of(Kind::int64, high), Column::of(Kind::int64, low)}};
}

class Publisher {
 public:
  Publisher(Cluster& cluster, const Destination& destination, View& view, const Version& version,
            const std::vector<size_t>& columns)
      : cluster_(cluster),
        destination_(destination),
        view_(view),
        version_(version),
        columns_(columns),
        client_(destination),
        outbox_(cluster) {
    for (const size_t column : columns) schema_.push_back(view.schema()[column]);
  }

  // The receipts are committed before anything is sent, so every document that the server may hold has one.
  Published run(Transaction& transaction) {
    Receipts receipts = Receipts::of(transaction.base().contents);
    const std::map<Day, uint64_t> fingerprints = fingerprints_now();
    const std::set<Day> due = receipts.days_due(transaction.base().contents, fingerprints);
    if (due.empty()) return {};
    cluster_.on_root([&] {
      client_.send("PUT", "/_index_template/" + destination_.prefix, "application/json",
                   destination_.template_json(schema_));
    });

    const Segment segment = compare_days(transaction, receipts, due);
    receipts.url = destination_.url();
    receipts.unacknowledged = segment.file.name;
    for (const Day day : due)
      receipts.days[day] = {fingerprints.contains(day) ? fingerprints.at(day) : 0, segment.file.name};
    Version next = transaction.base();
    next.contents.segments.push_back(segment);
    commit(transaction, next, receipts, "owe");

    const Published sent = send_outbox();
    receipts.unacknowledged.clear();
    receipts.versions = {{"state", version_.number}};
    for (const Dimension& dimension : view_.dimensions()) {
      if (const std::optional<int64_t> number = dimension.version())
        receipts.versions[dimension.name()] = *number;
    }
    commit(transaction, transaction.base(), receipts, "acknowledge");
    return sent;
  }

 private:
  void commit(Transaction& transaction, Version next, const Receipts& receipts, std::string_view verb) const {
    receipts.save(next.contents);
    next.ledger.oldest_kept = next.number + 1;
    transaction.commit(std::move(next),
                       std::format("{} version {} at {}", verb, version_.number, receipts.url));
  }

  std::map<Day, uint64_t> fingerprints_now() const {
    uint64_t shared = 0;
    for (const Field& field : schema_) shared = mix(shared + hash_bytes(field.name));
    for (const Dimension& dimension : view_.dimensions()) shared = mix(shared + dimension.fingerprint());
    std::map<Day, uint64_t> fingerprints = fingerprints_of(view_.table(), version_.contents);
    for (auto& [day, fingerprint] : fingerprints) fingerprint = mix(fingerprint + shared) | 1;
    return fingerprints;
  }

  Chunk documents_of(const Chunk& rows, TextEncoder& encoder) const {
    ByteSink lines;
    encoder.encode(rows.select(columns_), lines);
    ColumnBuilder documents(Kind::string, rows.size());
    std::vector<uint64_t> digests;
    for (std::string_view rest = lines.view(); !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n') + 1);
      documents.append_text(line);
      digests.push_back(hash_bytes(line) | 1);
      rest.remove_prefix(line.size());
    }
    Chunk result{{rows[view_.table().day_column]}};
    append_columns(result, ids_of(rows.select(view_.table().key)));
    append_columns(result, {{Column::of(Kind::int64, digests), documents.finish()}});
    return with_hashes(result, columns_between(kReceiptIdHigh - 1, kReceiptIdHigh));
  }

  /// Writes the new receipts of the days `due`, and fills the outbox.
  Segment compare_days(Transaction& transaction, const Receipts& receipts, const std::set<Day>& due) {
    constexpr int64_t kJsonBytesPerByte = 3;
    const Stripes stripes = Stripes::whole(cluster_);
    TextEncoder encoder(OutputPlan({.format = "jsonl"}, {.schema = schema_}));
    Runs documents{.types = receipts_layout().types(),
                   .bytes = kJsonBytesPerByte * wide_bytes(view_.table(), version_.contents, due)};
    documents.types[kDocumentJson] = Kind::string;
    documents.runs = regroup(cluster_, stripes, [&](const Sink& shuffle) {
      view_.read(version_, due,
                 shuffle.after([&](const Chunk& rows) { return documents_of(rows, encoder); }));
    });
    cluster_.meter().phase("compare");
    Runs held = receipts.open(cluster_, transaction.base(), due);
    PartWriter writer(transaction, receipts_layout());
    for_each_pair(cluster_, stripes, std::move(documents), std::move(held), /*left_leads=*/false,
                  [&](const Chunk& left, const Chunk& right) { writer.append(compare_slice(left, right)); });
    return writer.finish();
  }

  Chunk compare_slice(const Chunk& documents, const Chunk& held) {
    const std::vector<size_t> names = columns_between(0, kReceiptDigest);
    const Chunk both = concat(std::vector{documents.select(names), held.select(names)});
    const Groups groups = group_by_key(both, names);
    Rows listed, owed_names, owed_documents;
    std::vector<uint64_t> digests;
    std::vector<uint8_t> owed;
    for (size_t group = 0; group < groups.size(); ++group) {
      const Row first = groups[group].front(), last = groups[group].back();
      const bool exists = first < documents.size(), is_held = last >= documents.size();
      const uint64_t digest = exists ? documents[kReceiptDigest].values<uint64_t>()[first] : 0;
      const uint64_t held_digest =
          is_held ? held[kReceiptDigest].values<uint64_t>()[last - documents.size()] : 0;
      const bool is_owed = digest != held_digest ||
                           (is_held && held[kReceiptOwed].values<uint8_t>()[last - documents.size()] != 0);
      if (!exists && !is_owed) continue;
      listed.push_back(first);
      digests.push_back(digest);
      owed.push_back(is_owed ? 1 : 0);
      if (!is_owed) continue;
      owed_names.push_back(first);
      owed_documents.push_back(exists ? first : kNoRow);
    }
    Chunk outgoing = take(both, owed_names);
    outgoing.columns.push_back(take_or_null(documents[kDocumentJson], owed_documents));
    outbox_.append(outgoing);
    Chunk receipts = take(both, listed);
    append_columns(receipts, {{Column::of(Kind::int64, digests), Column::of(Kind::boolean, owed)}});
    return receipts;
  }

  Published send_outbox() {
    cluster_.meter().phase("publish");
    BulkSender sender(client_);
    Published own;
    for (Chunk rows = outbox_.next(); cluster_.any(!rows.empty()); rows = outbox_.next()) {
      for (size_t row = 0; row < rows.size(); ++row) {
        const std::string_view document = rows.columns.back().text(row);
        sender.add(destination_.index_of(rows[kReceiptDay].values<Day>()[row]),
                   std::format("{:016x}{:016x}", rows[kReceiptIdHigh].values<uint64_t>()[row],
                               rows[kReceiptIdLow].values<uint64_t>()[row]),
                   document);
        ++(document.empty() ? own.deleted : own.indexed);
      }
    }
    sender.flush();
    const std::vector<int64_t> sums = cluster_.sum({own.indexed, own.deleted, sender.rejected()});
    if (sender.rejected() > 0) {
      fail(Exit::system, "{} rejected {}, such as {}", destination_.server, count_of(sums[2], "item"),
           sender.first_rejection());
    }
    return {sums[0], sums[1]};
  }

  Cluster& cluster_;
  const Destination& destination_;
  View& view_;
  const Version& version_;
  const std::vector<size_t>& columns_;
  Schema schema_;
  HttpClient client_;
  Spool outbox_;  // Receipts up to their ids, then JSON.
};

}  // namespace

Published publish(Cluster& cluster, const Destination& destination, View& view, const Version& version,
                  const std::vector<size_t>& columns) {
  Publisher publisher(cluster, destination, view, version, columns);
  Published sent;
  const std::optional<Error> error = cluster.attempt([&] {
    Transaction::run(cluster, receipts_path(version.directory, destination), Transaction::Mode::create, false,
                     [&](Transaction& transaction) { sent = publisher.run(transaction); });
  });
  if (error)
    fail(error->code(), "{}; version {} is kept, and the next run sends what is owed", error->what(),
         version.number);
  return sent;
}

}  // namespace zipper
