// One worker's memory of the session's shapes, which spares it the session's lock.
#ifndef GENMC_TRACE_SHAPES_HPP
#define GENMC_TRACE_SHAPES_HPP

#include "genmc-trace-shim/src/bridge.rs.h"

#include <llvm/ADT/DenseMap.h>

#include <array>

namespace genmc_trace {

class Shapes {
public:
	explicit Shapes(const Session &session) : session_(session) {}

	// If the record is new, `complete` first adds to it what follows from the rest.
	template <typename Complete> [[gnu::always_inline, gnu::flatten]] uint32_t of(const GtEventRecord &record, Complete complete)
	{
		auto key = keyOf(record);
		if (auto known = known_.find(key); known != known_.end()) [[likely]]
			return known->second;
		return define(key, record, complete);
	}
	[[gnu::always_inline]] uint32_t of(const GtEventRecord &record)
	{
		return of(record, [](GtEventRecord &) {});
	}

private:
	// With its shape, a key fills half a cache line. Missing the cache is most of what a search costs.
	using Key = std::array<uint64_t, 3>;

	struct KeyInfo {
		// No record has such a kind.
		static Key getEmptyKey() { return {~uint64_t{0}}; }
		static Key getTombstoneKey() { return {~uint64_t{1}}; }
		static unsigned getHashValue(const Key &key)
		{
			constexpr uint64_t odd = 0x9e3779b97f4a7c15;
			return ((key[0] * odd ^ key[1]) * odd ^ key[2]) * odd >> 32;
		}
		static bool isEqual(const Key &a, const Key &b)
		{
			return ((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2])) == 0;
		}
	};

	// A kind has a value, a link of its own or a spelling, and never two of them.
	// The object follows from the location. Threads past 2^16 are past the recorder's limit.
	static Key keyOf(const GtEventRecord &record)
	{
		auto word = [](uint32_t low, uint32_t high) { return uint64_t{high} << 32 | low; };
		uint32_t kinds = record.kind | record.ordering << 8 | record.value_kind << 12;
		return {word(record.pos.thread << 16 | kinds, record.pos.index),
			record.value | word(record.link.thread | record.spelling, record.link.index),
			word(record.location, record.source)};
	}

	template <typename Complete>
	[[gnu::cold, gnu::noinline]] uint32_t define(Key key, GtEventRecord record, Complete complete)
	{
		complete(record);
		return known_[key] = shape_id(session_, record);
	}

	const Session &session_;
	struct alignas(32) Bucket : llvm::detail::DenseMapPair<Key, uint32_t> {};
	llvm::DenseMap<Key, uint32_t, KeyInfo, Bucket> known_;
};

} // namespace genmc_trace

#endif
