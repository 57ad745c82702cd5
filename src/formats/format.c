#include "formats/format.h"

#define FORMAT(format) extern const InputFormat format;
#include "formats/formats.inc"
#undef FORMAT

#define FORMAT(format) &(format),
static const InputFormat *const formats[] = {
#include "formats/formats.inc"
  NULL
};

const char *
input_kind_name (InputKind kind)
{
  static const char *const names[] = { "any", "log", "bag", "scenes", "labels", "drive" };
  return names[kind];
}

const InputFormat *
format_recognise (const Input *input, InputKind kind, const ReadOptions *options)
{
  const InputFormat *best = NULL;
  Bid best_bid = BID_NONE;
  for (const InputFormat *const *format = formats; *format; format++)
    {
      Bid bid = kind == INPUT_ANY || kind == (*format)->kind ? (*format)->probe (input, options) : BID_NONE;
      if (bid > best_bid)
        {
          best = *format;
          best_bid = bid;
        }
    }
  return best;
}
