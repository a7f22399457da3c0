// Compiles only if our declarations of the vendors' functions and constants agree with their headers.
#define CL_TARGET_OPENCL_VERSION 120
#define __HIP_DISABLE_CPP_FUNCTIONS__
#if defined(CHECK_OPENCL)
#include <CL/cl.h>
#elif defined(CHECK_HIP)
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#else
#include <cublas_v2.h>
#include <cuda.h>
#include <nvrtc.h>
#endif

#include <cstddef>
#include <type_traits>

#define _Alignas alignas
#include "gpu/drivers/cuda_api.h"
#include "gpu/drivers/hip_api.h"
#include "gpu/drivers/opencl_api.h"
#include "gpu/drivers/twins_api.h"

// We write an enum as int, and a handle or a device address as void *.
template <class Ours, class Theirs> constexpr bool agrees() {
    using Target = std::remove_cv_t<std::remove_pointer_t<Ours>>;
    if constexpr (std::is_void_v<Ours> || std::is_void_v<Theirs>) {
        return std::is_same_v<Ours, Theirs>;
    } else if constexpr (!std::is_pointer_v<Ours>) {
        return !std::is_pointer_v<Theirs> && sizeof(Ours) == sizeof(Theirs) && std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs>;
    } else if constexpr (std::is_void_v<Target>) {
        return std::is_pointer_v<Theirs> || std::is_same_v<Theirs, unsigned long long>;
    } else {
        return std::is_pointer_v<Theirs> && agrees<Target, std::remove_cv_t<std::remove_pointer_t<Theirs>>>();
    }
}

template <class R, class... A, class S, class... B> constexpr bool same_call(R (*)(A...), S (*)(B...)) {
    if constexpr (sizeof...(A) == sizeof...(B)) {
        return agrees<R, S>() && (agrees<A, B>() && ...);
    }
    return false;
}

#define FUNCTION(result, name, parameters) static_assert(same_call((result(*) parameters) nullptr, (decltype(&name))nullptr), #name);
#define CONSTANT(name, value) static_assert((name) == (value), #name);

#if defined(CHECK_OPENCL)
SBI_OPENCL_API(FUNCTION)
SBI_OPENCL_CONSTANTS(CONSTANT)
#else

#ifdef CHECK_HIP
#define TWIN(field, cuda, hip, parameters) FUNCTION(int, hip, parameters)
#define TWIN_CONSTANT(name, cuda, hip, value) CONSTANT(hip, value)
#if HIP_VERSION_MAJOR < 6
#define hipGetDevicePropertiesR0000 hipGetDeviceProperties
#define hipDeviceProp_tR0000 hipDeviceProp_t
#else
#include <hip/hip_deprecated.h>
#endif
SBI_HIP_API(FUNCTION)
static_assert(offsetof(sbi_hip_properties, gcnArchName) == offsetof(hipDeviceProp_tR0000, gcnArchName));
static_assert(sizeof(sbi_hip_properties) >= sizeof(hipDeviceProp_tR0000));
#else
// Our name must be the symbol, and not one that the header turns into a later version.
#define TEXT(name) #name
#define TWIN(field, cuda, hip, parameters) FUNCTION(int, cuda, parameters) static_assert(sizeof #cuda == sizeof TEXT(cuda), #cuda);
#define CUDA_FUNCTION(result, name, parameters) FUNCTION(result, name, parameters) static_assert(sizeof #name == sizeof TEXT(name), #name);
#define TWIN_CONSTANT(name, cuda, hip, value) CONSTANT(cuda, value)
SBI_CUDA_API(CUDA_FUNCTION)
SBI_NVRTC_API(CUDA_FUNCTION)
SBI_CUBLAS_API(CUDA_FUNCTION)
SBI_CUDA_CONSTANTS(CONSTANT)
SBI_CUBLAS_CONSTANTS(CONSTANT)
#endif

SBI_TWIN_API(TWIN)
SBI_COMPILER_API(TWIN)
SBI_TWIN_CONSTANTS(TWIN_CONSTANT)
#endif

PLANTED
