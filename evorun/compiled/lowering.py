"""How Numba compiles the use of a Struct, a Routine or a StructList (laid out in structs.py)."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    unbox,
)

from evorun.compiled.structs import RoutineType, StructListType, StructType

WORD = ir.IntType(64)

register_model(StructType)(models.OpaqueModel)
register_model(RoutineType)(models.OpaqueModel)
register_model(StructListType)(models.OpaqueModel)


@unbox(StructType)
@unbox(RoutineType)
@unbox(StructListType)
def _unbox_address(typ: Any, obj: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(obj, "_address")
    pointer = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    return NativeValue(pointer)


@infer_getattr
class _StructAttributes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, typ: StructType, name: str) -> Any:
        return typ.fields[name].type if name in typ.fields else None


def _slot(builder: Any, block: Any, offset: int, content: Any) -> Any:
    words = builder.bitcast(block, WORD.as_pointer())
    return builder.bitcast(builder.gep(words, [WORD(offset)]), content.as_pointer())


def _load_fixed(builder: Any, block: Any, offset: int, content: Any) -> Any:
    """Addresses and shapes never change, and saying so lets LLVM lift them out of loops."""
    value = builder.load(_slot(builder, block, offset, content))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def _load_array(context: Any, builder: Any, typ: Any, block: Any, offset: int) -> Any:
    array = context.make_array(typ)(context, builder)
    shape = [_load_fixed(builder, block, offset + 1 + axis, WORD) for axis in range(typ.ndim)]
    itemsize = WORD(context.get_abi_sizeof(context.get_data_type(typ.dtype)))
    strides = [itemsize]
    for extent in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], extent))
    data = _load_fixed(builder, block, offset, array.data.type)
    # Python owns the array, so compiled code counts no references to it.
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=itemsize, meminfo=None
    )
    return array._getvalue()


@lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, typ: StructType, block: Any, name: str) -> Any:
    field_type, offset = typ.fields[name]
    if isinstance(field_type, types.Array):
        return _load_array(context, builder, field_type, block, offset)
    if isinstance(field_type, StructType | RoutineType | StructListType):
        return _load_fixed(builder, block, offset, cgutils.voidptr_t)
    if field_type == types.boolean:
        return builder.icmp_unsigned(
            "!=", builder.load(_slot(builder, block, offset, WORD)), WORD(0)
        )
    return builder.load(_slot(builder, block, offset, context.get_value_type(field_type)))


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    (typ, value_type), (block, value) = signature.args, args
    field_type, offset = typ.fields[name]
    if not isinstance(field_type, types.Number | types.Boolean):
        raise TypeError(f"{name} cannot be assigned in a kernel: change it in place")
    value = context.cast(builder, value, value_type, field_type)
    if field_type == types.boolean:
        value = builder.zext(value, WORD)
    builder.store(value, _slot(builder, block, offset, value.type))


@lower_builtin(RoutineType, RoutineType, types.VarArg(types.Any))
def _call_routine(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    block, *arguments = args
    argument_types = (types.voidptr, *signature.args[1:])
    convention = context.call_conv
    function_type = convention.get_function_type(signature.return_type, argument_types)
    code = _load_fixed(builder, block, 0, function_type.as_pointer())
    data = _load_fixed(builder, block, 1, cgutils.voidptr_t)
    status, result = convention.call_function(
        builder, code, signature.return_type, argument_types, [data, *arguments]
    )
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result


@infer_global(len)
class _Length(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        return types.int64(*args) if isinstance(args[0], StructListType) else None


@infer_global(operator.getitem)
class _Item(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        structs = args[0]
        return (
            structs.item_type(structs, types.int64) if isinstance(structs, StructListType) else None
        )


@lower_builtin(len, StructListType)
def _load_length(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _load_fixed(builder, args[0], 0, WORD)


@lower_builtin(operator.getitem, StructListType, types.int64)
def _load_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    block, index = args
    if context.enable_boundscheck:
        outside = builder.icmp_unsigned(">=", index, _load_fixed(builder, block, 0, WORD))
        with cgutils.if_unlikely(builder, outside):
            context.call_conv.return_user_exc(builder, IndexError, ("index is out of bounds",))
    return builder.load(builder.gep(_slot(builder, block, 1, cgutils.voidptr_t), [index]))
