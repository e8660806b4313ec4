"""Adding a bundled inventory, with its scales, to a questionnaire that was begun without it."""

from surveys.core.editing import arranging, sectioning
from surveys.core.editing.arranging import Place
from surveys.core.editing.blocks import Block
from surveys.core.editing.converting import converted
from surveys.core.errors import InputError
from surveys.core.history import History
from surveys.core.instruments import TEMPLATES, load_template
from surveys.core.question import Role
from surveys.core.questionnaire import Questionnaire


def add_inventory(questionnaire: Questionnaire, name: str, history: History) -> Questionnaire:
    """In a last section of its own, shuffled, and worded as in the study templates."""
    templates = {inventory: template for template, inventory in TEMPLATES.items()}
    if name not in templates:
        raise InputError("Choose an inventory first.")
    form, own = load_template(templates[name]), questionnaire.scoring
    if questionnaire.inventory:
        raise InputError(f"This study already has the inventory {questionnaire.inventory}.")
    items = form.with_role(Role.ITEM)
    # The scales of an inventory that was published and then dropped may come back as they were.
    new_scales = [scale for scale in form.scoring.scales if own.scale(scale.key) != scale]
    if taken := next((scale.key for scale in new_scales if own.scale(scale.key)), None):
        raise InputError(f"The inventory needs the key {taken!r}, which one of your scales has.")
    section = form.sections[0].replace(shuffle=True)
    edited, section = sectioning.add_section(converted(questionnaire), section)
    blocks = [Block(questions=(item,)) for item in items]
    edited, added = arranging.add(edited, blocks, history, Place(section=section.key))
    for item, block in zip(items, added, strict=True):
        if block.key != item.key:
            raise InputError(f"The inventory needs the key {item.key!r}, which a question has.")
    variables = own.variables | form.scoring.variables
    return edited.with_scoring(own.replace(scales=(*own.scales, *new_scales), variables=variables))
