// All-gathers that propagate failures. Each rank does its local work inside attempt(). If that work
// throws, the rank skips to the next job-wide gather, where every rank learns of the failure.
#pragma once

#include <cstring>
#include <exception>
#include <string>
#include <type_traits>

#include "xtopo/group.hpp"
#include "xtopo/index.hpp"

namespace xtopo {

/// Starts every row of a gather over the whole job.
struct RecordHeader {
  Rank sender{};
  std::uint32_t failure = 0;  ///< The length of the sender's error message; 0 for none.
};

/// A row of bytes from each rank. All ranks run one release on one architecture, so values are sent
/// in their in-memory layout.
class Rows {
 public:
  Rows(std::size_t count, std::size_t width) : bytes_(count * width), width_(width) {}

  [[nodiscard]] std::size_t size() const { return bytes_.size() / width_; }
  [[nodiscard]] std::span<std::byte> bytes() { return bytes_; }
  [[nodiscard]] std::span<const std::byte> row(std::size_t index) const {
    return std::span(bytes_).subspan(index * width_, width_);
  }

  template <typename T>
  [[nodiscard]] T get(std::size_t index, std::size_t offset) const {
    static_assert(std::is_trivially_copyable_v<T>);
    if (index >= size() || offset + sizeof(T) > width_) throw_bad_index(index, size());
    T value;
    std::memcpy(&value, &bytes_[index * width_ + offset], sizeof value);
    return value;
  }
  /// What a rank passed to Exchange::gather_one().
  template <typename Record>
  [[nodiscard]] Record record(Rank sender) const {
    return get<Record>(number(sender), sizeof(RecordHeader));
  }

 private:
  std::vector<std::byte> bytes_;
  std::size_t width_;
};

class Exchange {
 public:
  /// Throws std::invalid_argument if the rank is out of range or a needed all-gather is missing.
  explicit Exchange(const Group& group);

  [[nodiscard]] Rank rank() const { return group_.rank; }
  [[nodiscard]] std::span<const Rank> everyone() const { return everyone_; }
  [[nodiscard]] bool whole_job_only() const { return group_.whole_job_only; }

  /// Does nothing if an earlier step failed.
  void attempt(const std::function<void()>& step);
  void report(const Findings& findings) const;

  /// Each row is a RecordHeader, then that rank's record. If any rank has failed, throws on all.
  Rows gather(std::span<const std::byte> record);
  template <typename Record>
  Rows gather_one(const Record& record) {
    return gather(std::as_bytes(std::span(&record, 1)));
  }
  /// Call this inside attempt(), before any step there that could fail on only one rank.
  Rows gather_among(std::span<const Rank> ranks, std::span<const std::byte> row);

  /// Every rank passes the same number of bytes, and all get the bitwise OR. The data goes up a
  /// tree of small gathers and down again, so a rank receives a few copies, not one per rank. A
  /// failure shows in the next attempt() and gather().
  std::vector<std::byte> merge(std::vector<std::byte> bytes);

 private:
  void run_and_keep_failure(const std::function<void()>& step);
  void gather_through_job(std::span<const Rank> ranks, std::span<const std::byte> row, Rows& rows);

  const Group& group_;
  std::vector<Rank> everyone_;
  std::exception_ptr failure_;
  std::string message_;
  /// Set when a gather over the whole job fails or reports a failure. No gather may follow it.
  std::exception_ptr ended_;
};

/// Throws the Error for invalid gathered data. `what` names the data, such as "record" or "plan".
[[noreturn]] void throw_bad_record(Rank sender, std::string_view what);

std::uint64_t hash_bytes(std::span<const std::byte> bytes);

}  // namespace xtopo
