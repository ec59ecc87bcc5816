"""Where Hugo or Jekyll published a file."""

import re
from datetime import UTC, datetime
from pathlib import PurePosixPath

from blogsite.transfer.engine.html_tidy import urlised
from blogsite.transfer.engine.site_settings import Settings, default_language, is_on, section, texts
from blogsite.transfer.engine.static_site import DATED_NAME, StaticSite
from common import values
from common.time_zones import get_time_zone

_JEKYLL_STYLES = {
    "date": "/:categories/:year/:month/:day/:title.html",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "ordinal": "/:categories/:year/:y_day/:title.html",
    "none": "/:categories/:title.html",
}
_DATE_TOKENS = {
    "year 2006": "{0:%Y}",
    "short_year 06": "{0:%y}",
    "month 01": "{0:%m}",
    "i_month 1": "{0.month}",
    "monthname long_month": "{0:%B}",
    "day 02": "{0:%d}",
    "i_day 2": "{0.day}",
    "y_day yearday": "{0:%j}",
    "short_month": "{0:%b}",
    "hour": "{0:%H}",
    "minute": "{0:%M}",
    "second": "{0:%S}",
}


def build_old_paths(
    site: StaticSite, file: PurePosixPath, settings: Settings, date: datetime | None, categories: list[str]
) -> list[str]:
    """The paths below the site's own, which `base_path` gives, likeliest first. `date` is as the file has it."""
    is_jekyll = site.is_jekyll or (DATED_NAME.match(file.name) and not (site.has_sections or site.is_hugo))
    pattern, tokens = _jekyll(site, file, settings, categories) if is_jekyll else _hugo(site, file, settings)
    pattern = values.line(settings.get("url") or settings.get("permalink"), "url") or pattern
    if not is_jekyll:
        return [_fill_pattern(pattern, tokens, date)]
    paths = [_fill_pattern(pattern, tokens, local_date) for local_date in _get_jekyll_dates(site, date)]
    return list(dict.fromkeys([*paths, *(path.removesuffix(".html") for path in paths)]))  # hosts serve both


def _get_jekyll_dates(site: StaticSite, date: datetime | None) -> list[datetime | None]:
    """Jekyll dates a URL in `timezone`, or else in the zone of the machine: UTC on a host, the author's at home."""
    if date is None:
        return [None]
    zone = get_time_zone("".join(texts(site.config.get("timezone"))[:1])) or UTC
    if date.tzinfo is None:  # YAML reads some spellings of such a time as UTC
        return [date, date.replace(tzinfo=UTC).astimezone(zone)] if date.hour or date.minute else [date]
    return [date.astimezone(zone), date, date.astimezone(UTC)]


def _fill_pattern(pattern: str, tokens: dict[str, str], date: datetime | None) -> str:
    tokens = tokens | {
        name: form.format(date) if date else "" for names, form in _DATE_TOKENS.items() for name in names.split()
    }
    address = re.sub(r":([a-z_]+|\d+)", lambda found: tokens.get(found[1], found[0]), pattern)
    return values.path_of(address) if "://" in address else re.sub("/+", "/", f"/{address}")


def base_path(site: StaticSite) -> str:
    """`/blog` for a site that was at `example.org/blog/`."""
    return values.path_of("".join(texts(site.config.get("baseurl"))[:1])).rstrip("/")


def _jekyll(
    site: StaticSite, file: PurePosixPath, settings: Settings, categories: list[str]
) -> tuple[str, dict[str, str]]:
    logical = site.logical(file)
    dated = DATED_NAME.fullmatch(logical.name)
    style = values.line(site.config.get("permalink"), "permalink") or "date"
    if dated:
        style = values.line(section(site.config, "collections", "posts").get("permalink"), "permalink") or style
        pattern = _JEKYLL_STYLES.get(style, style)
    else:
        is_folder = style == "pretty" or style.endswith("/") or logical.name != file.stem
        pattern = f"/{logical}/" if is_folder else f"/{logical}.html"
    name = (values.line(settings.get("slug"), "slug") or (dated[4] if dated else logical.name)).replace(" ", "-")
    tokens = dict.fromkeys(("title", "slug", "name"), name) | {"basename": file.stem, "output_ext": ".html"}
    tokens |= {"categories": "/".join(categories).lower(), "slugified_categories": "/".join(map(urlised, categories))}
    return pattern, tokens


def _hugo(site: StaticSite, file: PurePosixPath, settings: Settings) -> tuple[str, dict[str, str]]:
    logical, slug = site.logical(file), values.line(settings.get("slug"), "slug")
    top = logical.parts[0] if len(logical.parts) > 1 else ""
    patterns = section(site.config, "permalinks", "page") or section(site.config, "permalinks")
    pattern = values.line(patterns.get(top.lower()), "permalinks") or f"{logical.parent}/:slugorfilename/"
    if is_on(site.config, "uglyurls"):
        pattern = pattern.rstrip("/") + ".html"
    language = site.language(file)
    is_default = language == default_language(site.config)
    if site.is_hugo and is_default and not is_on(site.config, "defaultcontentlanguageinsubdir"):
        language = ""
    dated = DATED_NAME.fullmatch(logical.name)
    if dated and ":filename" in texts(section(site.config, "frontmatter").get("date")):
        slug = slug or dated[4]
    title, name = urlised(values.line(settings.get("title"), "title")), urlised(logical.name)
    nearest = next((str(folder) for folder in logical.parents[:-1] if folder in site.sections), top)
    tokens = {"section": top, "sections": nearest, "title": title, "slug": slug or title}
    tokens |= dict.fromkeys(("filename", "contentbasename"), name)
    tokens |= dict.fromkeys(("slugorfilename", "slugorcontentbasename"), slug or name)
    return f"/{language}/{pattern}".replace("/./", "/"), tokens
