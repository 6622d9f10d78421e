#pragma once

#include <random>

#include "tools/explore/palette.h"

namespace pmucheck {

/// The checks that hold a trace against the model alone, and need no particular length of work.
std::vector<const CheckType*> explored_checks();

/// Draws valid scenarios. A seed gives the same ones wherever the palette is the same.
class Generator {
 public:
  Generator(const Palette& palette, uint64_t seed) : palette_(palette), random_(seed) {}

  /// Draws a scenario that its own check can judge. Other checks can often judge it too.
  Planned next();

 private:
  // The library's distributions differ between its releases; its engines do not.
  bool one_in(uint64_t count) { return random_() % count == 0; }
  template <typename T>
  T any_of(const std::vector<T>& values) {
    return values[random_() % values.size()];
  }
  template <typename Table>
  uint64_t some_bits(const Table& table, uint64_t rarity);

  /// All of a draft but its operations.
  struct Setup {
    Draft draft;
    std::vector<Ingredient> events;
  };
  Setup draw_setup();
  Draft with_operations(const Setup& setup, const CheckType& check);
  std::vector<Ingredient> draw_events(Draft& draft);
  void draw_attr(Draft& draft);
  void draw_ring(Draft& draft);
  Workload draw_work(const Ingredient& of);
  Operation draw_tasks(const Workload& each);
  Operation draw_action(const Draft& draft);

  const Palette& palette_;
  std::mt19937_64 random_;
  std::map<const CheckType*, std::vector<Setup>> accepted_;
};

}  // namespace pmucheck
