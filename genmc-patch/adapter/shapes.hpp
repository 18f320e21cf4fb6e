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
	template <typename Complete> [[gnu::always_inline]] uint32_t of(const GtEventRecord &record, Complete complete)
	{
		auto key = keyOf(record);
		if (auto known = known_.find(key); known != known_.end()) [[likely]]
			return known->second;
		auto whole = record;
		complete(whole);
		return define(key, whole);
	}

private:
	// Words hash and compare faster than a record's fields.
	using Key = std::array<uint64_t, 5>;

	struct KeyInfo {
		// No thread has such a number.
		static Key getEmptyKey() { return {~uint64_t{0}}; }
		static Key getTombstoneKey() { return {~uint64_t{1}}; }
		[[gnu::always_inline]] static unsigned getHashValue(const Key &key)
		{
			constexpr uint64_t odd = 0x9e3779b97f4a7c15;
			return (((key[0] * odd ^ key[1]) * odd ^ key[2]) * odd ^ key[3]) * odd >> 32;
		}
		[[gnu::always_inline]] static bool isEqual(const Key &a, const Key &b)
		{
			return ((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3]) | (a[4] ^ b[4])) == 0;
		}
	};

	[[gnu::always_inline]] static Key keyOf(const GtEventRecord &record)
	{
		auto word = [](uint32_t low, uint32_t high) { return uint64_t{high} << 32 | low; };
		uint32_t kinds = record.kind | record.ordering << 8 | record.value_kind << 16;
		// The object follows from the location, and the kind of link from the rest.
		return {word(record.pos.thread, record.pos.index), record.value,
			word(record.location, record.source), word(kinds, record.spelling),
			word(record.link.thread, record.link.index)};
	}

	[[gnu::cold, gnu::noinline]] uint32_t define(const Key &key, const GtEventRecord &record)
	{
		return known_[key] = shape_id(session_, record);
	}

	const Session &session_;
	llvm::DenseMap<Key, uint32_t, KeyInfo> known_;
};

} // namespace genmc_trace

#endif
