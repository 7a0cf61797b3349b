#pragma once

#include "lib/dataset/stored_dataset.hpp"
#include "lib/dataset/writer.hpp"

/// One layer of a dataset onto the end of another. The two halves may run at the same time.
namespace tokmill {

/// Converts them if need be. Throws an Error for one that does not fit.
void append_ids(const StoredDataset& source, DatasetWriter& writer, unsigned threads);

/// Checks the source's index too, also if there is no `index` to append to.
void append_index(const StoredDataset& source, IndexWriter* index, unsigned threads);

/// An empty sequence for each of the source's, in the same documents.
void append_empty_sequences(const StoredDataset& source, IndexWriter& index);

}  // namespace tokmill
