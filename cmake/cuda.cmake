# Sets GPUPRIM_HAS_CUB, and enables CUDA for the GPU at hand.
set(GPUPRIM_HAS_CUB OFF)
if(NOT GPUPRIM_CUB)
  return()
endif()

find_package(CUDAToolkit 12.9 QUIET)
if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  message(STATUS "No CUDA toolkit 12.9 or later: cases with --backend cub will be skipped")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  execute_process(COMMAND nvidia-smi -L RESULT_VARIABLE no_gpu OUTPUT_QUIET ERROR_QUIET)
  if(no_gpu)
    set(CMAKE_CUDA_ARCHITECTURES 90-real)  # the H100 of the reference results
  else()
    set(CMAKE_CUDA_ARCHITECTURES native)
  endif()
endif()
set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
set(CMAKE_CUDA_STANDARD 17)
enable_language(CUDA)
set(GPUPRIM_HAS_CUB ON)
