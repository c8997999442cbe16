#pragma once

#include <set>

#include "staging.hpp"

namespace gpuprim::recorder {

/// The compute work in one command buffer. Around each dispatch it adds copies of the memory that
/// the dispatch can reach, since an input may be made and overwritten within one submission.
class Recording {
 public:
  Recording(Device& device, VkCommandBuffer commands, bool is_primary)
      : device_(&device),
        commands_(commands),
        is_primary_(is_primary),
        staging_(device, commands) {}
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  Device& device() const { return *device_; }

  /// Null for a shader that the layer cannot see.
  void bind_pipeline(std::shared_ptr<const Pipeline> pipeline) { pipeline_ = std::move(pipeline); }
  void bind_sets(std::uint32_t first, std::span<const VkDescriptorSet> sets,
                 std::span<const std::uint32_t> dynamic_offsets);
  void unbind_sets() { sets_.clear(); }
  /// The set that descriptors are pushed into.
  DescriptorSet& pushed_set(VkPipelineLayout layout, std::uint32_t number);
  void push_constants(std::uint32_t offset, std::uint32_t bytes, const void* values);

  /// These come before the driver gets the command.
  void dispatch(std::array<std::uint32_t, 3> groups, bool has_base = false);
  void dispatch_indirect(VkBuffer buffer, std::uint64_t offset);
  void fill(VkBuffer buffer, std::uint64_t offset, std::uint64_t bytes, std::uint32_t word);
  void update(VkBuffer buffer, std::uint64_t offset, std::uint64_t bytes, const void* data);
  void copy(VkBuffer from, VkBuffer to, const VkBufferCopy& region);
  /// `stages` are those that wait for it.
  void barrier(std::uint64_t stages);
  /// For a command that may write any buffer, such as a render pass.
  void lose_track();
  void execute(const std::shared_ptr<Recording>& secondary);
  void end();
  /// This comes after the driver has got a dispatch.
  void finish_dispatch();

  bool has_work() const { return finished_ != VK_NULL_HANDLE || has_transfer_; }
  /// wgpu gives the barriers between its passes command buffers of their own.
  bool has_only_barriers() const {
    return !has_dispatch_ && !has_transfer_ && !operations_.empty();
  }
  bool has_dispatch() const { return has_dispatch_; }
  void prepare_to_run();
  bool has_run() const;
  const std::vector<Operation>& operations() const { return operations_; }

 private:
  struct BoundSet {
    std::shared_ptr<DescriptorSet> set;
    std::map<std::uint32_t, std::uint32_t> dynamic_offsets;
    bool is_pushed = false;
  };
  /// A use whose `after` has not been taken yet.
  struct Written {
    std::size_t operation;
    std::size_t use;
  };

  void add_dispatch(Operation operation);
  void add_descriptors(Operation& operation) const;
  void add_addresses(Operation& operation) const;
  void add_transfer(Operation operation);
  Snapshot snapshot_of(const Use& use, Operation& operation);
  /// Takes the snapshots that are owed, or only the small ones.
  void settle(bool is_thorough);

  Device* device_;
  VkCommandBuffer commands_;
  bool is_primary_;
  Staging staging_;
  VkEvent finished_ = VK_NULL_HANDLE;

  std::shared_ptr<const Pipeline> pipeline_;
  std::map<std::uint32_t, BoundSet> sets_;
  std::vector<std::uint32_t> push_words_;

  std::vector<Operation> operations_;
  std::vector<std::shared_ptr<Recording>> secondaries_;
  bool has_dispatch_ = false;
  bool has_transfer_ = false;
  /// Those that nothing has outdated.
  std::vector<Snapshot> current_;
  std::vector<Written> owed_;
  std::set<std::pair<const Module*, Span>> seen_;
};

}  // namespace gpuprim::recorder
