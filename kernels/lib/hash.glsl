// A hash that picks the places of samples. It touches no memory and needs no macros.
#ifndef LIB_HASH_GLSL
#define LIB_HASH_GLSL

uint hash_of(uint number) {
  uint hash = (number + 1) * 0x9E3779B9u;
  hash = (hash ^ hash >> 15) * 0x85EBCA6Bu;
  return (hash ^ hash >> 13) * 0xC2B2AE35u;
}

#endif
